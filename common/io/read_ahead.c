#include "common/io/read_ahead.h"

/* Very long lines would make every block as large, so the thread leaves off at one. */
#define MAX_BLOCK (4 * READER_BLOCK_SIZE)

static uint64_t count_waiting(const struct read_ahead *ahead)
{
    return ahead->filled - ahead->taken;
}

static void *run_thread(void *argument)
{
    struct read_ahead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->has_ended) {
        if (count_waiting(ahead) == BLOCKS_AHEAD - 1) {
            pthread_cond_wait(&ahead->has_changed, &ahead->lock);
            continue;
        }
        struct block *block = &ahead->blocks[ahead->filled % BLOCKS_AHEAD];
        pthread_mutex_unlock(&ahead->lock);
        bool is_filled = reader_next(ahead->reader, block, NULL);
        pthread_mutex_lock(&ahead->lock);
        ahead->filled += is_filled;
        ahead->has_ended |= !is_filled || block->bytes.len > MAX_BLOCK;
        pthread_cond_signal(&ahead->has_changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

void read_ahead_start(struct read_ahead *ahead, struct reader *reader)
{
    *ahead = (struct read_ahead){reader, .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .has_changed = PTHREAD_COND_INITIALIZER};
    if (!async_try_start(&ahead->call, run_thread, ahead))
        ahead->has_ended = true;
}

const struct block *read_ahead_next(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (!count_waiting(ahead) && !ahead->has_ended)
        pthread_cond_wait(&ahead->has_changed, &ahead->lock);
    const struct block *block =
        count_waiting(ahead) ? &ahead->blocks[ahead->taken++ % BLOCKS_AHEAD] : NULL;
    if (count_waiting(ahead) < BLOCKS_AHEAD / 2)
        pthread_cond_signal(&ahead->has_changed);
    pthread_mutex_unlock(&ahead->lock);
    return block;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->has_ended = true;
    pthread_cond_signal(&ahead->has_changed);
    pthread_mutex_unlock(&ahead->lock);
    async_finish(&ahead->call);
    for (size_t i = 0; i < BLOCKS_AHEAD; i++)
        buffer_deinit(&ahead->blocks[i].bytes);
}
