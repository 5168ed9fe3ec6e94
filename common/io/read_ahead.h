/* Reads, unpacks and surveys the next blocks on another thread, while one parser takes them all. */
#pragma once

#include "common/base/async.h"
#include "common/io/reader.h"

/* The thread rests until half of them are free, since to wake it takes the parser's time. */
#define BLOCKS_AHEAD 6

struct read_ahead {
    struct reader *reader;
    struct block blocks[BLOCKS_AHEAD];
    struct async_call call;

    pthread_mutex_t lock; /* over all below */
    pthread_cond_t has_changed;
    uint64_t filled;
    uint64_t taken; /* the last of these is in use */
    bool has_ended;
};

/* The reader and its source are the thread's until the stop. */
void read_ahead_start(struct read_ahead *ahead, struct reader *reader);

/* Valid until the next call. NULL if the thread reads no more, though the reader may have more. */
const struct block *read_ahead_next(struct read_ahead *ahead);

void read_ahead_stop(struct read_ahead *ahead);
