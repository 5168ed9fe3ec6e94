/*
 * A function call that runs on a thread of its own, beside its caller:
 *
 *     future_start(&future, read_symbols, table);
 *     ...other work, which leaves `table` alone...
 *     future_wait(&future);
 *
 * Every thread of the suite starts here. pool.h and queue.h are built on it.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Finished when zeroed. It must not move while the call runs. */
struct future {
    void (*run)(void *argument);
    void *argument;
    pthread_t thread;
    bool is_running;
};

/* Returns false, and makes no call, if the system has no thread to spare. */
bool future_try_start(struct future *future, void (*run)(void *), void *argument);

/* If the system has no thread to spare, this makes the call itself before it returns. */
void future_start(struct future *future, void (*run)(void *), void *argument);

/* Returns once the call has ended. It may be called again, and on a future that never started. */
void future_wait(struct future *future);
