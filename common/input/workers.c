#include "common/input/workers.h"

#include "common/base/pool.h"
#include "common/base/queue.h"
#include "common/input/detect.h"

/* How far a second thread reads ahead for a format that has one parser. */
#define BLOCKS_AHEAD 6

/* A block that very long lines have made larger than this is not kept for the next round. */
#define MAX_KEPT_BLOCK (8 * READER_BLOCK_SIZE)

struct worker {
    struct workers *all;
    struct sink *sink; /* NULL until the worker gets a block */
    void *parser;
    struct block block;
    bool ends_file;
};

struct workers {
    const struct format *format;
    const void *settings;
    struct sink *sink; /* of the whole run */
    void *first;       /* the parser that writes to that sink */
    struct sink model; /* an empty sink like it, which no thread writes to */
    struct worker *items;
    size_t count;
    bool may_read_ahead;

    /* Only the worker that is taking a block uses these. */
    struct reader reader;
    struct location file;
    bool has_failed;
};

struct workers *workers_create(const struct format *format, const void *settings, struct sink *sink,
                               size_t threads)
{
    struct workers *workers = memory_new(1, sizeof *workers);
    *workers = (struct workers){.format = format,
                                .settings = settings,
                                .sink = sink,
                                .count = format->parallel && threads > 1 ? threads : 1,
                                .may_read_ahead = !format->parallel && threads > 1};
    sink_init_like(&workers->model, sink);
    workers->items = memory_new(workers->count, sizeof *workers->items);
    for (size_t i = 0; i < workers->count; i++)
        workers->items[i].all = workers;
    workers->first = format->create(settings, sink);

    /* A stage uses the run's sink from any thread, so no worker may parse into that meanwhile. */
    if (workers->count == 1 || !format->parallel->pass_on)
        workers->items[0] = (struct worker){workers, sink, workers->first};
    return workers;
}

/* Further parsers are made on demand, so that a small input pays for one. */
static void create_parser(struct worker *worker)
{
    struct workers *workers = worker->all;
    worker->sink = memory_new(1, sizeof *worker->sink);
    sink_init_like(worker->sink, &workers->model);
    worker->parser = workers->format->create(workers->settings, worker->sink);
}

static enum pool_piece take_block(void *argument)
{
    struct worker *worker = argument;
    struct workers *workers = worker->all;
    const struct parallel_parsing *parallel = workers->count > 1 ? workers->format->parallel : NULL;
    workers->has_failed |= worker->sink && worker->sink->failure.status;
    if (workers->has_failed ||
        !reader_next(&workers->reader, &worker->block, parallel ? parallel->find_cut : NULL))
        return PIECE_NONE;

    if (!worker->sink)
        create_parser(worker);
    worker->sink->at = workers->file;
    if (parallel && parallel->preview)
        parallel->preview(workers->first, worker->parser, block_text(&worker->block));

    worker->ends_file = workers->reader.has_ended;
    if (worker->ends_file)
        return PIECE_LAST;
    return worker->block.is_whole ? PIECE_WHOLE : PIECE_OPEN;
}

static void parse_block(void *argument)
{
    struct worker *worker = argument;
    format_feed(worker->all->format, worker->parser, worker->sink, &worker->block);
}

static void pass_block_on(void *argument)
{
    struct worker *worker = argument;
    struct workers *workers = worker->all;
    workers->format->parallel->pass_on(workers->first, worker->parser, worker->ends_file);
}

static void parse_in_pool(struct workers *workers)
{
    const struct parallel_parsing *parallel = workers->format->parallel;
    struct pool_job job = {.take = take_block,
                           .work = parse_block,
                           .deliver = parallel && parallel->pass_on ? pass_block_on : NULL};
    pool_run(&job, workers->items, workers->count, sizeof *workers->items);
}

static enum queue_fill read_block(void *reader, void *slot)
{
    struct block *block = slot;
    if (!reader_next(reader, block, NULL))
        return QUEUE_ENDED;
    return block->bytes.capacity > MAX_KEPT_BLOCK ? QUEUE_BARRIER : QUEUE_FILLED;
}

/* A second thread reads and unpacks the file, while the only parser takes the blocks. */
static void parse_with_read_ahead(struct workers *workers)
{
    struct worker *worker = &workers->items[0];
    struct block blocks[BLOCKS_AHEAD] = {0};
    struct queue *queue =
        queue_create(read_block, &workers->reader, blocks, BLOCKS_AHEAD, sizeof *blocks);
    queue_start_thread(queue);
    for (struct block *block; !workers->has_failed && (block = queue_next(queue));) {
        format_feed(workers->format, worker->parser, worker->sink, block);
        workers->has_failed = worker->sink->failure.status != STATUS_OK;
        if (block->bytes.capacity > MAX_KEPT_BLOCK)
            buffer_deinit(&block->bytes);
    }
    queue_destroy(queue);
    for (size_t i = 0; i < BLOCKS_AHEAD; i++)
        buffer_deinit(&blocks[i].bytes);
}

bool workers_parse(struct workers *workers, struct source *source, uint32_t index)
{
    workers->file = (struct location){.file = source->name, .input = index};
    workers->sink->at = workers->file;
    const struct format *format = workers->format;
    if (format->binary ? detect_magic(source, format->binary) : format->read != NULL) {
        format->read(workers->first, source);
        return !workers->sink->failure.status;
    }

    /* A pipe is not read ahead: its writer needs the CPU, and a read may wait for ever. */
    workers->reader = (struct reader){.source = source};
    if (workers->may_read_ahead && source->stored_size > READER_BLOCK_SIZE)
        parse_with_read_ahead(workers);
    else
        parse_in_pool(workers);
    reader_deinit(&workers->reader);
    return !workers->has_failed && !workers->sink->failure.status;
}

static bool has_own_sink(const struct worker *worker)
{
    return worker->sink && worker->sink != worker->all->sink;
}

uint64_t workers_records(const struct workers *workers)
{
    uint64_t records = workers->sink->records;
    for (size_t i = 0; i < workers->count; i++)
        records += has_own_sink(&workers->items[i]) ? workers->items[i].sink->records : 0;
    return records;
}

static void merge_worker(struct worker *worker)
{
    const struct format *format = worker->all->format;
    sink_merge(worker->all->sink, worker->sink);
    if (format->parallel->merge)
        format->parallel->merge(worker->all->first, worker->parser);
    format->destroy(worker->parser);
    sink_deinit(worker->sink);
    free(worker->sink);
}

void workers_finish(struct workers *workers)
{
    workers->sink->at = (struct location){0};
    for (size_t i = 0; i < workers->count; i++) {
        buffer_deinit(&workers->items[i].block.bytes);
        if (has_own_sink(&workers->items[i]))
            merge_worker(&workers->items[i]);
    }

    if (workers->format->finish && !workers->sink->failure.status)
        workers->format->finish(workers->first);
    workers->format->destroy(workers->first);
    sink_deinit(&workers->model);
    free(workers->items);
    free(workers);
}
