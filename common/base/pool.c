#include "common/base/pool.h"

#include <stdint.h>

#include "common/base/future.h"
#include "common/base/memory.h"

struct pool {
    const struct pool_job *job;

    pthread_mutex_t take_lock;
    uint64_t taken; /* pieces so far */

    pthread_mutex_t deliver_lock;
    pthread_cond_t has_delivered;
    uint64_t delivered;
};

struct pool_thread {
    struct pool *pool;
    void *worker;
    struct future future;
};

static void deliver_in_order(struct pool *pool, void *worker, uint64_t number)
{
    pthread_mutex_lock(&pool->deliver_lock);
    while (pool->delivered != number)
        pthread_cond_wait(&pool->has_delivered, &pool->deliver_lock);
    pool->job->deliver(worker);
    pool->delivered++;
    pthread_cond_broadcast(&pool->has_delivered);
    pthread_mutex_unlock(&pool->deliver_lock);
}

/* Called with the take lock and a piece. A worker keeps the lock while its piece is open. */
static void work_to_end(struct pool *pool, void *worker, enum pool_piece piece)
{
    for (; piece != PIECE_NONE; piece = pool->job->take(worker)) {
        uint64_t number = pool->taken++;
        if (piece != PIECE_OPEN)
            pthread_mutex_unlock(&pool->take_lock);
        pool->job->work(worker);
        if (pool->job->deliver)
            deliver_in_order(pool, worker, number);
        if (piece != PIECE_OPEN)
            pthread_mutex_lock(&pool->take_lock);
    }
    pthread_mutex_unlock(&pool->take_lock);
}

static void run_thread(void *argument)
{
    struct pool_thread *thread = argument;
    struct pool *pool = thread->pool;
    pthread_mutex_lock(&pool->take_lock);
    work_to_end(pool, thread->worker, pool->job->take(thread->worker));
}

void pool_run(const struct pool_job *job, void *workers, size_t count, size_t size)
{
    struct pool pool = {.job = job,
                        .take_lock = PTHREAD_MUTEX_INITIALIZER,
                        .deliver_lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_delivered = PTHREAD_COND_INITIALIZER};
    struct pool_thread *threads = memory_new(count, sizeof *threads);

    pthread_mutex_lock(&pool.take_lock);
    enum pool_piece first = job->take(workers);
    bool has_more = first == PIECE_WHOLE || first == PIECE_OPEN;

    /* A thread that cannot be started only makes the job slower. */
    for (size_t i = 1; has_more && i < count; i++) {
        threads[i] = (struct pool_thread){&pool, (char *)workers + i * size};
        future_try_start(&threads[i].future, run_thread, &threads[i]);
    }
    work_to_end(&pool, workers, first);

    for (size_t i = 1; i < count; i++)
        future_wait(&threads[i].future);
    free(threads);
}
