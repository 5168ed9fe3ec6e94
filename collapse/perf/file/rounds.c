#include "collapse/perf/file/rounds.h"

#include <stdalign.h>

#include "collapse/perf/file/stream.h"
#include "common/base/queue.h"

/* In blocks. A smaller batch is not worth waking a thread for. */
#define MIN_BATCH 8

/* Some tools other than perf record mark no rounds, and their files need not fit in memory. */
#define MAX_UNMARKED_ROUND (((size_t)128 << 20) / BLOCK_SIZE)

/* A directory's records come nearly sorted, so a short round is enough. */
#define DIRECTORY_ROUND 4

/* A stored_record in less room, with its time. */
struct queued_record {
    uint64_t time;
    const char *header;
    uint64_t offset;
};

typedef ARRAY(struct queued_record) queued_record_list;

/* Each thread writes to its batch all the time, so two must not share a cache line. */
struct record_batch {
    alignas(CPU_CACHE_LINE) queued_record_list records;
    block_list blocks; /* that no later batch needs */

    /*
     * Unless its type is 0, a record of perf's own that follows the others. It may change how later
     * ones are read, so nothing more is read until this batch has been handed out.
     */
    struct stored_record last;
};

struct rounds {
    struct source *source;
    const struct metadata *metadata;
    bool wants_switches;

    struct stream stream;
    bool has_stream_ended;
    struct directory directory;
    bool has_ended;

    struct blocks blocks;
    block_list last_round;    /* the blocks that the last round filled */
    size_t max_round;         /* in blocks; SIZE_MAX once the recording has marked a round itself */
    queued_record_list older; /* what is left of the last round, sorted */
    queued_record_list newer; /* the round that is being read */
    queued_record_list spare; /* for sorting */

    struct record_batch batches[2];
};

struct corrupt_records {
    uint64_t count;
    uint64_t first_offset;
};

static size_t end_of_run(const queued_record_list *records, size_t start)
{
    size_t end = start < records->count ? start + 1 : start;
    while (end < records->count && records->items[end - 1].time <= records->items[end].time)
        end++;
    return end;
}

static void merge_pairs_of_runs(const queued_record_list *from, queued_record_list *to)
{
    array_reserve(to, from->count);
    for (to->count = 0; to->count < from->count;) {
        size_t left = to->count;
        size_t middle = end_of_run(from, left);
        size_t end = end_of_run(from, middle);
        for (size_t right = middle; to->count < end;) {
            bool takes_right =
                left == middle || (right < end && from->items[right].time < from->items[left].time);
            to->items[to->count++] = from->items[takes_right ? right++ : left++];
        }
    }
}

/* A round is one sorted run for each CPU, so merging takes few passes where qsort() takes many. */
static void sort_newer(struct rounds *rounds)
{
    while (end_of_run(&rounds->newer, 0) < rounds->newer.count) {
        queued_record_list unsorted = rounds->newer;
        rounds->newer = rounds->spare;
        merge_pairs_of_runs(&unsorted, &rounds->newer);
        rounds->spare = unsorted;
    }
}

/* Gives the batch all of the round before, and the records of this round that lie among those. */
static void end_round(struct rounds *rounds, struct record_batch *batch)
{
    sort_newer(rounds);
    const queued_record_list *newer = &rounds->newer;
    size_t taken = 0;
    array_for_each(record, &rounds->older) {
        while (taken < newer->count && newer->items[taken].time < record->time)
            array_push(&batch->records, newer->items[taken++]);
        array_push(&batch->records, *record);
    }
    rounds->older.count = 0;
    while (taken < newer->count)
        array_push(&rounds->older, newer->items[taken++]);
    rounds->newer.count = 0;

    block_list_move(&batch->blocks, &rounds->last_round);
    block_list_move(&rounds->last_round, &rounds->blocks.full);
}

static bool holds_records(const struct rounds *rounds)
{
    return rounds->older.count || rounds->newer.count;
}

/* A record that has no time to be sorted by is due at once. */
static void add_record(struct rounds *rounds, const struct stored_record *stored,
                       struct record_batch *batch)
{
    uint64_t time = record_peek_time(rounds->metadata, &stored->raw);
    queued_record_list *list = time && time != UINT64_MAX ? &rounds->newer : &batch->records;
    array_push(list,
               {time, stored->raw.body.data - sizeof(struct perf_event_header), stored->offset});
}

static void take_record(struct rounds *rounds, const struct stored_record *stored,
                        struct record_batch *batch)
{
    uint32_t type = stored->raw.type;
    if (type == RECORD_FINISHED_ROUND)
        rounds->max_round = SIZE_MAX;
    else if (type >= RECORD_ATTRIBUTES)
        batch->last = *stored;
    else if (record_type_is_switch(type) ? rounds->wants_switches : record_type_matters(type))
        add_record(rounds, stored, batch);

    size_t max_round = holds_records(rounds) ? rounds->max_round : MIN_BATCH;
    if (type == RECORD_FINISHED_ROUND || rounds->blocks.full.count > max_round)
        end_round(rounds, batch);
}

/* The file's own records, and then those of a directory's other files. */
static bool read_record(struct rounds *rounds, struct stored_record *stored)
{
    if (source_has_failed(rounds->source))
        return false;
    if (!rounds->has_stream_ended && stream_next(&rounds->stream, stored))
        return true;
    rounds->has_stream_ended = true;
    rounds->max_round = DIRECTORY_ROUND;
    return directory_next(&rounds->directory, stored);
}

static enum queue_fill fill_batch(void *context, void *slot)
{
    struct rounds *rounds = context;
    struct record_batch *batch = slot;
    if (rounds->has_ended)
        return QUEUE_ENDED;
    batch->records.count = 0;
    batch->last.raw.type = 0;
    block_list_move(&rounds->blocks.spare, &batch->blocks);

    while (batch->blocks.count < MIN_BATCH && !batch->last.raw.type && !rounds->has_ended) {
        struct stored_record stored;
        rounds->has_ended = !read_record(rounds, &stored);
        if (!rounds->has_ended)
            take_record(rounds, &stored, batch);
    }
    while (rounds->has_ended && holds_records(rounds))
        end_round(rounds, batch);
    return batch->last.raw.type ? QUEUE_BARRIER : QUEUE_FILLED;
}

static void rounds_deinit(struct rounds *rounds)
{
    for (size_t i = 0; i < COUNT_OF(rounds->batches); i++) {
        array_deinit(&rounds->batches[i].records);
        block_list_deinit(&rounds->batches[i].blocks);
    }
    array_deinit(&rounds->older);
    array_deinit(&rounds->newer);
    array_deinit(&rounds->spare);
    block_list_deinit(&rounds->last_round);
    block_list_deinit(&rounds->blocks.full);
    block_list_deinit(&rounds->blocks.spare);
    directory_close(&rounds->directory);
    stream_deinit(&rounds->stream);
}

static void leave_out(struct corrupt_records *corrupt, uint64_t offset)
{
    if (!corrupt->count++ || offset < corrupt->first_offset)
        corrupt->first_offset = offset;
}

static bool hand_out(const struct record_batch *batch, const struct metadata *metadata,
                     const struct record_taker *taker, struct corrupt_records *corrupt)
{
    array_for_each(queued, &batch->records) {
        struct perf_event_header header;
        memcpy(&header, queued->header, sizeof header);
        struct str body = {queued->header + sizeof header, header.size - sizeof header};
        struct raw_record raw = {header.type, header.misc, body};
        struct record record;
        if (!record_decode(metadata, &raw, &record)) {
            leave_out(corrupt, queued->offset);
            continue;
        }
        if (taker->wants_switches)
            record.buffer = record_find_buffer(metadata, &raw);
        if (!taker->take(taker->context, &record))
            return false;
    }
    return true;
}

uint64_t rounds_read(struct source *source, struct perfdata_header *header,
                     const struct record_taker *taker)
{
    const struct metadata *metadata = &header->metadata;
    struct rounds rounds = {source, metadata, taker->wants_switches,
                            .max_round = MAX_UNMARKED_ROUND};
    stream_init(&rounds.stream, source, header->data_end, &rounds.blocks);
    if (header->data_end && header->is_directory)
        directory_open(&rounds.directory, source, metadata, &rounds.blocks);
    struct queue *queue = queue_create(fill_batch, &rounds, rounds.batches,
                                       COUNT_OF(rounds.batches), sizeof *rounds.batches);
    if (taker->may_use_thread)
        queue_start_thread(queue);

    struct corrupt_records corrupt = {0};
    const struct record_batch *batch;
    while ((batch = queue_next(queue)) && hand_out(batch, metadata, taker, &corrupt)) {
        if (batch->last.raw.type && !perfdata_header_take(header, source, &batch->last.raw))
            leave_out(&corrupt, batch->last.offset);
    }
    queue_destroy(queue);
    rounds_deinit(&rounds);
    if (corrupt.count)
        source_corrupt(source, corrupt.first_offset, "the record");
    return corrupt.count;
}
