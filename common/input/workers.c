#include "common/input/workers.h"

#include "common/base/async.h"
#include "common/io/read_ahead.h"

struct worker {
    struct workers *all;
    struct sink *sink;
    void *parser;
    struct block block;
    uint64_t turn; /* how many blocks were taken before it */
    bool ends_file;
    struct async_call call;
};

struct workers {
    const struct format *format;
    const void *settings;
    struct worker *items;
    size_t count;
    bool is_ordered;
    bool may_read_ahead;

    pthread_mutex_t lock; /* over the three below */
    struct reader reader;
    uint64_t taken_blocks;
    bool has_failed;

    pthread_mutex_t turn_lock;
    pthread_cond_t turn_has_ended;
    uint64_t passed_blocks;
};

/* Parsers are made on demand, so that a small input pays for one. */
static void prepare(struct worker *worker)
{
    if (!worker->sink) {
        worker->sink = memory_new(1, sizeof *worker->sink);
        sink_init_like(worker->sink, worker->all->items[0].sink);
    }
    if (!worker->parser)
        worker->parser = worker->all->format->create(worker->all->settings, worker->sink);
}

struct workers *workers_create(const struct format *format, const void *settings, struct sink *sink,
                               size_t threads)
{
    struct workers *workers = memory_new(1, sizeof *workers);
    *workers = (struct workers){format,
                                settings,
                                .count = format->parallel && threads > 1 ? threads : 1,
                                .is_ordered = format->parallel && format->parallel->pass_on,
                                .may_read_ahead = !format->parallel && threads > 1,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .turn_lock = PTHREAD_MUTEX_INITIALIZER,
                                .turn_has_ended = PTHREAD_COND_INITIALIZER};
    workers->items = memory_new(workers->count, sizeof *workers->items);
    for (size_t i = 0; i < workers->count; i++)
        workers->items[i].all = workers;
    workers->items[0].sink = sink;
    prepare(&workers->items[0]);
    return workers;
}

static bool take_block(struct worker *worker)
{
    struct workers *workers = worker->all;
    workers->has_failed |= worker->sink->failure.status != STATUS_OK;
    cut_finder *find_cut = workers->count > 1 ? workers->format->parallel->find_cut : NULL;
    if (workers->has_failed || !reader_next(&workers->reader, &worker->block, find_cut))
        return false;
    worker->turn = workers->taken_blocks++;
    worker->ends_file = workers->reader.has_ended;
    return true;
}

static void pass_on_in_turn(struct worker *worker)
{
    struct workers *workers = worker->all;
    pthread_mutex_lock(&workers->turn_lock);
    while (workers->passed_blocks != worker->turn)
        pthread_cond_wait(&workers->turn_has_ended, &workers->turn_lock);
    workers->format->parallel->pass_on(workers->items[0].parser, worker->parser, worker->ends_file);
    workers->passed_blocks++;
    pthread_cond_broadcast(&workers->turn_has_ended);
    pthread_mutex_unlock(&workers->turn_lock);
}

/*
 * Called with the lock and a block. A block with no cut ends in mid-record, so its worker holds
 * on to the lock and gets the next block too.
 */
static void parse_blocks(struct worker *worker)
{
    pthread_mutex_t *lock = &worker->all->lock;
    do {
        if (worker->block.is_whole)
            pthread_mutex_unlock(lock);
        format_feed(worker->all->format, worker->parser, worker->sink, &worker->block);
        if (worker->all->is_ordered)
            pass_on_in_turn(worker);
        if (worker->block.is_whole)
            pthread_mutex_lock(lock);
    } while (take_block(worker));
}

static void *run_thread(void *argument)
{
    struct worker *worker = argument;
    pthread_mutex_lock(&worker->all->lock);
    if (take_block(worker))
        parse_blocks(worker);
    pthread_mutex_unlock(&worker->all->lock);
    return NULL;
}

/* Returns how many workers run, the first included. Fewer than wanted are only slower. */
static size_t start_threads(struct workers *workers)
{
    size_t running = 1;
    for (; running < workers->count && !workers->reader.has_ended; running++) {
        struct worker *worker = &workers->items[running];
        prepare(worker);
        worker->sink->at = workers->items[0].sink->at;
        if (!async_try_start(&worker->call, run_thread, worker))
            break;
    }
    return running;
}

/* The first worker has the first block. */
static void parse_on_all_threads(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    size_t running = start_threads(workers);
    parse_blocks(&workers->items[0]);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 1; i < running; i++)
        async_finish(&workers->items[i].call);
}

/* Parses as much as another thread reads for the only worker, which is mostly all. */
static void parse_what_is_read_ahead(struct workers *workers)
{
    struct worker *worker = &workers->items[0];
    struct read_ahead ahead;
    read_ahead_start(&ahead, &workers->reader);
    for (const struct block *block;
         !worker->sink->failure.status && (block = read_ahead_next(&ahead));)
        format_feed(workers->format, worker->parser, worker->sink, block);
    read_ahead_stop(&ahead);
}

uint64_t workers_records(const struct workers *workers)
{
    uint64_t records = 0;
    for (size_t i = 0; i < workers->count && workers->items[i].sink; i++)
        records += workers->items[i].sink->records;
    return records;
}

bool workers_parse(struct workers *workers, struct source *source, uint32_t index)
{
    struct worker *first = &workers->items[0];
    first->sink->at = (struct location){.file = source->name, .input = index};
    if (workers->format->read) {
        workers->format->read(first->parser, source);
        return !first->sink->failure.status;
    }

    workers->reader = (struct reader){.source = source};
    /* Not from a pipe, whose writer needs the CPU, and on which a thread may wait for ever. */
    if (workers->may_read_ahead && source->stored_size > READER_BLOCK_SIZE)
        parse_what_is_read_ahead(workers);
    if (take_block(first))
        parse_on_all_threads(workers);
    reader_deinit(&workers->reader);
    return !workers->has_failed;
}

static void merge_worker(struct worker *worker, struct worker *first)
{
    const struct format *format = worker->all->format;
    sink_merge(first->sink, worker->sink);
    format->parallel->merge(first->parser, worker->parser);
    format->destroy(worker->parser);
    sink_deinit(worker->sink);
    free(worker->sink);
    buffer_deinit(&worker->block.bytes);
}

void workers_finish(struct workers *workers)
{
    struct worker *first = &workers->items[0];
    for (size_t i = 1; i < workers->count && workers->items[i].sink; i++)
        merge_worker(&workers->items[i], first);

    first->sink->at = (struct location){0};
    if (workers->format->finish && !first->sink->failure.status)
        workers->format->finish(first->parser);
    workers->format->destroy(first->parser);
    buffer_deinit(&first->block.bytes);
    free(workers->items);
    free(workers);
}
