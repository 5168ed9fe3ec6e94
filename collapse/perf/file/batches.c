#include "collapse/perf/file/batches.h"

/* In blocks. A smaller batch is not worth waking a thread for. */
#define MIN_BATCH 8

/* Some tools other than perf record mark no rounds, and their files need not fit in memory. */
#define MAX_UNMARKED_ROUND (((size_t)128 << 20) / BLOCK_SIZE)

/* A directory's records come all but sorted. */
#define DIRECTORY_ROUND 4

void batches_open(struct batches *batches, struct source *source, const struct metadata *metadata,
                  uint64_t end)
{
    *batches = (struct batches){.source = source,
                                .metadata = metadata,
                                .stream = {source, end, &batches->blocks},
                                .max_round = MAX_UNMARKED_ROUND,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_changed = PTHREAD_COND_INITIALIZER};
    if (end && metadata->is_directory)
        directory_open(&batches->directory, source, metadata, &batches->blocks);
}

static void set_state(struct batches *batches, enum next_batch state)
{
    batches->state = state;
    pthread_cond_broadcast(&batches->has_changed);
}

/* Takes the lock, once no batch is being read. */
static void lock_idle(struct batches *batches)
{
    pthread_mutex_lock(&batches->lock);
    while (batches->state == NEXT_IS_BEING_READ)
        pthread_cond_wait(&batches->has_changed, &batches->lock);
}

static void batch_deinit(struct batch *batch)
{
    array_deinit(&batch->records);
    block_list_deinit(&batch->blocks);
}

void batches_close(struct batches *batches)
{
    lock_idle(batches);
    set_state(batches, NEXT_IS_UNWANTED);
    pthread_mutex_unlock(&batches->lock);
    async_finish(&batches->reader);

    batch_deinit(&batches->current);
    batch_deinit(&batches->next);
    queue_deinit(&batches->queue);
    block_list_deinit(&batches->last_round);
    blocks_deinit(&batches->blocks);
    directory_close(&batches->directory);
    stream_deinit(&batches->stream);
}

static bool next_as_written(struct batches *batches, struct raw_record *raw)
{
    if (!batches->has_stream_ended && stream_next(&batches->stream, raw))
        return true;
    batches->has_stream_ended = true;
    batches->max_round = DIRECTORY_ROUND;
    return directory_next(&batches->directory, raw);
}

static void end_round(struct batches *batches)
{
    queue_end_round(&batches->queue, &batches->next.records);
    block_list_move(&batches->next.blocks, &batches->last_round);
    block_list_move(&batches->last_round, &batches->blocks.full);
}

/* A record that has no time to be sorted by is due at once. */
static void add_record(struct batches *batches, const struct raw_record *raw)
{
    struct record record;
    if (!record_decode(batches->metadata, raw, &record)) {
        batches->next.ending = *raw;
        return;
    }
    uint64_t time = record_is_switch(raw->type) ? record.time : record_time(batches->metadata, raw);
    bool has_time = time && time != UINT64_MAX;
    record_list_add(has_time ? &batches->queue.newer : &batches->next.records, raw, time);
}

static void take_record(struct batches *batches, const struct raw_record *raw)
{
    if (raw->type == RECORD_FINISHED_ROUND)
        batches->max_round = SIZE_MAX;
    else if (raw->type >= RECORD_ATTRIBUTES)
        batches->next.ending = *raw;
    else if (record_matters(raw->type) && (batches->wants_switches || !record_is_switch(raw->type)))
        add_record(batches, raw);

    size_t max_round = queue_is_empty(&batches->queue) ? MIN_BATCH : batches->max_round;
    if (raw->type == RECORD_FINISHED_ROUND || batches->blocks.full.count > max_round)
        end_round(batches);
}

/* perf begins with the kernel's mapping, so kallsyms can be read while the first rounds are. */
static bool ends_preamble(struct batches *batches)
{
    if (batches->has_met_time || queue_is_empty(&batches->queue))
        return false;
    batches->has_met_time = true;
    return true;
}

static void fill_next(struct batches *batches)
{
    struct batch *batch = &batches->next;
    struct raw_record raw;
    while (batch->blocks.count < MIN_BATCH && !batch->ending.type && !batch->is_last &&
           !ends_preamble(batches)) {
        batch->is_last = source_has_failed(batches->source) || !next_as_written(batches, &raw);
        if (!batch->is_last)
            take_record(batches, &raw);
    }
    while (batch->is_last && !queue_is_empty(&batches->queue))
        end_round(batches);
}

/* Called with the lock. */
static void read_next(struct batches *batches)
{
    set_state(batches, NEXT_IS_BEING_READ);
    pthread_mutex_unlock(&batches->lock);
    fill_next(batches);
    pthread_mutex_lock(&batches->lock);
    set_state(batches, NEXT_IS_READY);
}

static void *run_thread(void *argument)
{
    struct batches *batches = argument;
    pthread_mutex_lock(&batches->lock);
    while (batches->state != NEXT_IS_UNWANTED) {
        if (batches->state == NEXT_IS_DUE)
            read_next(batches);
        else
            pthread_cond_wait(&batches->has_changed, &batches->lock);
    }
    pthread_mutex_unlock(&batches->lock);
    return NULL;
}

/* A batch that is due is read now, so that the source is as a thread would have left it. */
void batches_pause(struct batches *batches)
{
    lock_idle(batches);
    if (batches->state == NEXT_IS_DUE)
        read_next(batches);
    pthread_mutex_unlock(&batches->lock);
}

void batches_advance(struct batches *batches)
{
    lock_idle(batches);
    struct batch spent = batches->current;
    spent.records.count = 0;
    block_list_move(&batches->blocks.spare, &spent.blocks);
    if (batches->state != NEXT_IS_READY)
        read_next(batches);
    batches->current = batches->next;
    batches->next = (struct batch){spent.records, spent.blocks};

    bool must_wait = batches->current.is_last || batches->current.ending.type;
    set_state(batches, must_wait ? NEXT_MUST_WAIT : NEXT_IS_DUE);
    pthread_mutex_unlock(&batches->lock);
    if (!must_wait && batches->may_use_thread && !batches->reader.is_running)
        async_try_start(&batches->reader, run_thread, batches);
}
