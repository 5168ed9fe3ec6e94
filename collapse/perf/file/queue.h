/*
 * Puts records in the order of time. perf empties one CPU's buffer after another, and ends each
 * such round with a marker. A record may be older than some in the round before its own, but
 * not than any in the round before that. So two rounds are all that has to be held.
 */
#pragma once

#include "collapse/perf/file/layout.h"
#include "collapse/perf/file/stream.h"

/* A raw_record in less room, and without its offset. */
struct queued_record {
    uint64_t time;
    const char *header;
};

typedef ARRAY(struct queued_record) record_list;

/* Empty when zeroed. */
struct queue {
    record_list older; /* what is left of the last round, sorted */
    record_list newer; /* the caller adds to it */
    record_list spare; /* for sorting */
};

void queue_deinit(struct queue *queue);

/* Appends to `due` the records that nothing can precede any more: all of the round before. */
void queue_end_round(struct queue *queue, record_list *due);

static inline bool queue_is_empty(const struct queue *queue)
{
    return !queue->older.count && !queue->newer.count;
}

static inline void record_list_add(record_list *list, const struct raw_record *raw, uint64_t time)
{
    array_push(list, {time, raw->body.data - sizeof(struct perf_event_header)});
}

/* Field by field, since to copy a struct that was just written stalls the CPU. */
static inline void queued_record_load(const struct queued_record *record, struct raw_record *raw)
{
    struct perf_event_header header;
    memcpy(&header, record->header, sizeof header);
    raw->type = header.type;
    raw->misc = header.misc;
    raw->body.data = record->header + sizeof header;
    raw->body.len = header.size - sizeof header;
}
