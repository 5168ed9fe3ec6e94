/*
 * An ordered queue between two threads. A producer fills a ring of slots on a thread of its own,
 * while the caller takes them in turn:
 *
 *     struct block blocks[4] = {0};
 *     struct queue *queue = queue_create(read_block, reader, blocks, 4, sizeof *blocks);
 *     queue_start_thread(queue);
 *     for (struct block *block; (block = queue_next(queue));)
 *         parse(block);
 *     queue_destroy(queue);
 *
 * With no thread, queue_next() calls the producer itself, and the caller gets the same slots.
 */
#pragma once

#include <stddef.h>

enum queue_fill {
    QUEUE_ENDED,  /* there was nothing more, and the slot is not passed on */
    QUEUE_FILLED, /* the producer may go on at once */

    /*
     * The slot is filled, and the producer rests until the caller asks for the one after it. While
     * the caller has this slot, it may therefore use and change the producer's state.
     */
    QUEUE_BARRIER,
};

/* Fills a slot, which still holds whatever it held a round ago. */
typedef enum queue_fill queue_producer(void *context, void *slot);

struct queue;

/* `slots` is an array of `count` items of `size` bytes. It stays the caller's to free. */
struct queue *queue_create(queue_producer *produce, void *context, void *slots, size_t count,
                           size_t size);

/* Lets the producer run ahead from now on, if the system has a thread to spare. */
void queue_start_thread(struct queue *queue);

/* The next slot, which is the caller's until the next call. NULL at the end. */
void *queue_next(struct queue *queue);

/* Waits for the slot that is being filled, if there is one, and fills no more. */
void queue_destroy(struct queue *queue);
