/*
 * The kernel's ring buffers, one for each CPU, which all events on that CPU share.
 *
 * A ring holds a fraction of a second, and reading the symbols of a large program takes longer than
 * that. So a thread does nothing but empty the rings into batches, which wait in a queue. Of each
 * copy of a stack it keeps only the part that the kernel has filled.
 */
#pragma once

#include <poll.h>
#include <stdatomic.h>

#include "collapse/perf/records/record.h"
#include "common/base/queue.h"

struct ring {
    int cpu;
    int fd; /* of an event that only owns the ring, and so outlives every target */
    struct perf_event_mmap_page *control; /* the data follow this page */
};

/* A decoded record, with the counter from which it came. */
struct ring_record {
    struct record record;
    uint32_t order;  /* among records with the same time */
    uint32_t writer; /* the thread that was running */
    uint64_t counter;
};

/* All that happened after the previous batch and up to `end`, in the order of time. */
struct batch {
    ARRAY(struct ring_record) records;
    struct arena arena;
    int64_t end;
    uint64_t throttles; /* how often the kernel has paused an event for taking too much time */
};

struct rings {
    ARRAY(struct ring) list;
    size_t size;           /* of each ring's data */
    uint64_t clock_offset; /* from a record's time to our own clock, modulo 2^64 */

    const struct metadata *metadata;
    struct queue *queue;
    struct batch *batches;
    struct batch *taken;
    atomic_size_t backlog; /* the bytes in all batches */
    atomic_bool is_ending;

    /* The reading thread's own. */
    ARRAY(struct pollfd) polled;
    struct buffer wrapped; /* a record that lies across the end of its ring */
    uint64_t previous_end;
    bool has_ended;
};

/* Maps rings of `size` bytes, or smaller ones if locked memory is short. Exits on failure. */
void rings_open(struct rings *rings, size_t size);
void rings_close(struct rings *rings);

/* Starts the reading thread. No event may be added to the metadata after this. */
void rings_start(struct rings *rings, const struct metadata *metadata);

/* Waits for the next batch, which is valid until the next call. NULL after the last. */
const struct batch *rings_next(struct rings *rings);

/* Says that the events are off, so that one more batch empties the rings for good. */
static inline void rings_end(struct rings *rings)
{
    rings->is_ending = true;
}
