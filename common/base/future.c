#include "common/base/future.h"

/* Nothing that runs on a thread recurses, and the usual 8 MB count against ulimit -v. */
#define STACK_SIZE ((size_t)512 << 10)

static void *run_thread(void *argument)
{
    struct future *future = argument;
    future->run(future->argument);
    return NULL;
}

bool future_try_start(struct future *future, void (*run)(void *), void *argument)
{
    *future = (struct future){.run = run, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    future->is_running = pthread_create(&future->thread, &attributes, run_thread, future) == 0;
    pthread_attr_destroy(&attributes);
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
