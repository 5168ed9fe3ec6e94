/*
 * Reads the records of perf.data, and puts them in the order of time.
 *
 * perf empties one CPU's buffer after another, and ends each such round with a marker. A record may
 * be older than some in the round before its own, but not than any in the round before that. So
 * only two rounds have to be held. Records are sorted where they were read, and are handed out in
 * batches. A second thread may make the next batch while one is folded; the batches are the same.
 */
#pragma once

#include <stdalign.h>

#include "collapse/perf/file/directory.h"
#include "common/base/queue.h"

/* A stored_record in less room, with its time. */
struct queued_record {
    uint64_t time;
    const char *header;
    uint64_t offset;
};

typedef ARRAY(struct queued_record) queued_record_list;

/* Each thread writes to its batch all the time, so two must not share a cache line. */
struct batch {
    alignas(CPU_CACHE_LINE) queued_record_list records;
    block_list blocks; /* that no later batch needs */

    /*
     * Unless its type is 0, a record of perf's own that follows the others. It may change how later
     * ones are read, so nothing more is read until the caller asks for the next batch.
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

    struct batch batches[2];
    struct queue *queue;
};

/* The source is at the first record. `rounds` must not move. */
void rounds_open(struct rounds *rounds, struct source *source, const struct perfdata_header *header,
                 bool wants_switches, bool may_use_thread);
void rounds_close(struct rounds *rounds);

/*
 * The next batch, valid until the next call, or NULL at the end. Until rounds_close(), the caller
 * may use the source and change the metadata only while it has a batch with a `last` record.
 */
static inline const struct batch *rounds_next(struct rounds *rounds)
{
    return queue_next(rounds->queue);
}

static inline struct raw_record queued_record_load(const struct queued_record *record)
{
    struct perf_event_header header;
    memcpy(&header, record->header, sizeof header);
    return (struct raw_record){
        header.type, header.misc, {record->header + sizeof header, header.size - sizeof header}};
}
