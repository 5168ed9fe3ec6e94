/*
 * Reads, unpacks and sorts a recording in batches of whole rounds. A thread may make the next batch
 * while one is folded. With a thread or without, the batches are the same.
 */
#pragma once

#include <stdalign.h>

#include "collapse/perf/file/directory.h"
#include "collapse/perf/file/queue.h"
#include "common/base/async.h"

struct batch {
    record_list records; /* those that matter, in order */
    block_list blocks;   /* that no later batch needs */
    bool is_last;

    /*
     * Unless its type is 0: a corrupt record, or one that perf wrote for itself and that may change
     * how later ones are read. No thread reads on until it has been dealt with.
     */
    struct raw_record ending;
};

enum next_batch {
    NEXT_MUST_WAIT, /* until the current one is folded */
    NEXT_IS_DUE,    /* for whichever thread comes first, since the other may lack a CPU */
    NEXT_IS_BEING_READ,
    NEXT_IS_READY,
    NEXT_IS_UNWANTED,
};

/* The caller sets the first two. Whoever reads the next batch owns all down to `next`. */
struct batches {
    bool wants_switches;
    bool may_use_thread;

    struct source *source;
    const struct metadata *metadata;
    struct stream stream;
    bool has_stream_ended;
    bool has_met_time;
    struct directory directory;

    struct blocks blocks;
    block_list last_round; /* the blocks that it filled */
    struct queue queue;
    size_t max_round; /* in blocks; SIZE_MAX once the recording has marked a round itself */
    struct batch next;

    /* Both threads use their parts for each record, so those must not share a cache line. */
    alignas(CPU_CACHE_LINE) struct batch current;
    struct async_call reader;
    pthread_mutex_t lock; /* over the state */
    pthread_cond_t has_changed;
    enum next_batch state;
};

/* `end` is as perfdata_header_read() gave it. */
void batches_open(struct batches *batches, struct source *source, const struct metadata *metadata,
                  uint64_t end);
void batches_close(struct batches *batches);

/* Replaces the current batch, which at first is empty. It must not be the last. */
void batches_advance(struct batches *batches);

/* Lets the caller use the source until the next batch. */
void batches_pause(struct batches *batches);
