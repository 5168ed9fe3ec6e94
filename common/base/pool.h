/*
 * A pool of workers that share one input. Each worker loops over three steps:
 *
 *     take      gets the next piece of the input; one worker at a time
 *     work      processes that piece; all workers at once
 *     deliver   hands the result on; one worker at a time, in the order of the pieces
 */
#pragma once

#include <stddef.h>

enum pool_piece {
    PIECE_NONE,  /* the input has ended, or the job has failed */
    PIECE_WHOLE, /* any worker may take the next piece */
    PIECE_OPEN,  /* the next piece continues this one, so it goes to the same worker */
    PIECE_LAST,  /* nothing follows, so a small input starts no thread */
};

struct pool_job {
    enum pool_piece (*take)(void *worker);
    void (*work)(void *worker);
    void (*deliver)(void *worker); /* optional */
};

/*
 * Runs the job to its end. `workers` is an array of `count` items of `size` bytes. The first of
 * them runs on the caller's thread and gets the first piece. The others may get none.
 */
void pool_run(const struct pool_job *job, void *workers, size_t count, size_t size);
