#include "collapse/perf/file/deferred.h"

#include "common/base/cursor.h"

/* Appends a copy of the record, which takes its own size and its body's. */
static void save_record(const struct raw_record *record, struct buffer *copies)
{
    buffer_add(copies, KEY_OF(*record));
    buffer_add(copies, record->body);
}

static struct raw_record load_record(const char *copy)
{
    struct raw_record record;
    memcpy(&record, copy, sizeof record);
    record.body.data = copy + sizeof record;
    return record;
}

void deferrals_deinit(struct deferrals *deferrals)
{
    array_for_each(thread, &deferrals->threads) {
        buffer_deinit(&thread->held);
        buffer_deinit(&thread->chain);
    }
    array_deinit(&deferrals->threads);
    names_deinit(&deferrals->tids);
}

static bool find_cookie(const struct record *record, uint64_t *cookie)
{
    size_t count = record->type == PERF_RECORD_SAMPLE ? word_count(record->sample.chain) : 0;
    if (count < 2 || word_at(record->sample.chain, count - 2) != CONTEXT_USER_DEFERRED)
        return false;
    *cookie = word_at(record->sample.chain, count - 1);
    return true;
}

/* False if the record lacks a chain that is not the thread's latest. */
static bool join(const struct deferring_thread *thread, struct record *record)
{
    uint64_t cookie;
    if (!find_cookie(record, &cookie))
        return true;
    if (cookie != thread->cookie || !cookie)
        return false;
    struct sample_record *sample = &record->sample;
    sample->chain.len -= 2 * WORD_SIZE;
    sample->later_chain = buffer_str(&thread->chain);
    return true;
}

static void release(struct deferrals *deferrals, name_id id)
{
    struct buffer *held = &deferrals->threads.items[id].held;
    deferrals->releasing = id;
    deferrals->released = buffer_str(held);
    held->len = 0;
}

static bool keeps_its_order(uint32_t type)
{
    return type == PERF_RECORD_SAMPLE || record_is_switch(type) || type == PERF_RECORD_EXIT;
}

bool deferrals_offer(struct deferrals *deferrals, const struct raw_record *raw,
                     struct record *record)
{
    uint64_t cookie;
    bool is_chain = record->type == RECORD_DEFERRED_CHAIN;
    bool may_be_held = deferrals->threads.count && keeps_its_order(record->type);
    if (!is_chain && !may_be_held && !find_cookie(record, &cookie))
        return false;

    name_id id = names_intern(&deferrals->tids, KEY_OF(record->tid));
    array_extend(&deferrals->threads, id + 1);
    struct deferring_thread *thread = &deferrals->threads.items[id];
    if (is_chain) {
        thread->cookie = record->deferred.cookie;
        buffer_set(&thread->chain, record->deferred.chain);
    } else if (thread->held.len || !join(thread, record)) {
        save_record(raw, &thread->held);
    } else {
        return false;
    }
    if (is_chain || record->type == PERF_RECORD_EXIT)
        release(deferrals, id);
    return true;
}

bool deferrals_next(struct deferrals *deferrals, struct raw_record *raw)
{
    if (!deferrals->released.len)
        return false;
    *raw = load_record(deferrals->released.data);
    deferrals->released = str_skip(deferrals->released, sizeof *raw + raw->body.len);
    return true;
}

void deferrals_join(const struct deferrals *deferrals, struct record *record)
{
    join(&deferrals->threads.items[deferrals->releasing], record);
}

bool deferrals_give_up(struct deferrals *deferrals)
{
    if (deferrals->ended == deferrals->threads.count)
        return false;
    release(deferrals, deferrals->ended++);
    return true;
}
