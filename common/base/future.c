#include "common/base/future.h"

#include <sched.h>

/* Nothing that runs on a thread recurses, and the usual 8 MB count against ulimit -v. */
#define STACK_SIZE ((size_t)512 << 10)

static void *run_thread(void *argument)
{
    struct future *future = argument;
    future->run(future->argument);
    return NULL;
}

/*
 * Linux often queues a new thread on its creator's CPU, and takes some ms to move it to an idle
 * one. That is as long as many of these calls take. musl cannot place a thread before it starts.
 */
static void avoid_this_cpu(pthread_attr_t *attributes, cpu_set_t others)
{
#ifdef __GLIBC__
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
#else
    (void)attributes, (void)others;
#endif
}

bool future_try_start(struct future *future, void (*run)(void *), void *argument)
{
    *future = (struct future){.run = run, .argument = argument};
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    avoid_this_cpu(&attributes, allowed);
    future->is_running = pthread_create(&future->thread, &attributes, run_thread, future) == 0;
    pthread_attr_destroy(&attributes);
    if (future->is_running)
        pthread_setaffinity_np(future->thread, sizeof allowed, &allowed);
    return future->is_running;
}

void future_start(struct future *future, void (*run)(void *), void *argument)
{
    if (!future_try_start(future, run, argument))
        run(argument);
}

void future_wait(struct future *future)
{
    if (future->is_running)
        pthread_join(future->thread, NULL);
    future->is_running = false;
}
