#include "common/base/queue.h"

#include <stdint.h>

#include "common/base/future.h"
#include "common/base/memory.h"

struct queue {
    queue_producer *produce;
    void *context;
    char *slots;
    size_t count;
    size_t size;
    struct future producer;

    pthread_mutex_t lock; /* over all below */
    pthread_cond_t has_changed;
    uint64_t filled;   /* slots that the producer has passed on */
    uint64_t released; /* slots that the caller is done with */
    uint64_t barrier;  /* the producer rests until this many are released */
    bool holds_slot;   /* the caller has the slot that follows the released ones */
    bool has_ended;
};

struct queue *queue_create(queue_producer *produce, void *context, void *slots, size_t count,
                           size_t size)
{
    struct queue *queue = memory_new(1, sizeof *queue);
    *queue = (struct queue){.produce = produce,
                            .context = context,
                            .slots = slots,
                            .count = count,
                            .size = size,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_changed = PTHREAD_COND_INITIALIZER};
    return queue;
}

static void *slot_at(const struct queue *queue, uint64_t number)
{
    return queue->slots + number % queue->count * queue->size;
}

/* Called with the lock, which is given up while the producer works. */
static void fill_slot(struct queue *queue)
{
    void *slot = slot_at(queue, queue->filled);
    pthread_mutex_unlock(&queue->lock);
    enum queue_fill fill = queue->produce(queue->context, slot);
    pthread_mutex_lock(&queue->lock);

    if (fill == QUEUE_ENDED)
        queue->has_ended = true;
    else
        queue->filled++;
    if (fill == QUEUE_BARRIER)
        queue->barrier = queue->filled;
    pthread_cond_signal(&queue->has_changed);
}

static void run_thread(void *argument)
{
    struct queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->has_ended) {
        if (queue->filled - queue->released == queue->count || queue->released < queue->barrier)
            pthread_cond_wait(&queue->has_changed, &queue->lock);
        else
            fill_slot(queue);
    }
    pthread_mutex_unlock(&queue->lock);
}

void queue_start_thread(struct queue *queue)
{
    if (!queue->producer.is_running)
        future_try_start(&queue->producer, run_thread, queue);
}

void *queue_next(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->released += queue->holds_slot;

    /* Waking the producer takes the caller's time, so it sleeps until half the slots are free. */
    if (queue->filled - queue->released <= queue->count / 2)
        pthread_cond_signal(&queue->has_changed);

    while (queue->filled == queue->released && !queue->has_ended) {
        if (queue->producer.is_running)
            pthread_cond_wait(&queue->has_changed, &queue->lock);
        else
            fill_slot(queue);
    }
    queue->holds_slot = queue->filled > queue->released;
    void *slot = queue->holds_slot ? slot_at(queue, queue->released) : NULL;
    pthread_mutex_unlock(&queue->lock);
    return slot;
}

void queue_destroy(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->has_ended = true;
    pthread_cond_signal(&queue->has_changed);
    pthread_mutex_unlock(&queue->lock);
    future_wait(&queue->producer);
    free(queue);
}
