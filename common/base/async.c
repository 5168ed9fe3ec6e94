#include "common/base/async.h"

#include <sched.h>

/* Nothing that runs on a thread recurses, and the usual 8 MB count against ulimit -v. */
#define STACK_SIZE ((size_t)512 << 10)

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

bool async_try_start(struct async_call *call, void *(*run)(void *), void *argument)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    avoid_this_cpu(&attributes, allowed);
    call->is_running = pthread_create(&call->thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (call->is_running)
        pthread_setaffinity_np(call->thread, sizeof allowed, &allowed);
    return call->is_running;
}

void async_start(struct async_call *call, void *(*run)(void *), void *argument)
{
    if (!async_try_start(call, run, argument))
        run(argument);
}

void async_finish(struct async_call *call)
{
    if (call->is_running)
        pthread_join(call->thread, NULL);
    call->is_running = false;
}
