/* Allocation that succeeds or ends the program, and growable arrays. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define CPU_CACHE_LINE 64

/* The one path for memory that runs out: a message, and exit status 1. */
_Noreturn void out_of_memory(void);

/* Allocates `count` zeroed items, and faults their pages in. Release them with free(). */
void *memory_new(size_t count, size_t size);

/* As reallocarray(). */
void *memory_resize(void *items, size_t count, size_t size);

/* Returns the items with room for at least `wanted`, doubling `*capacity` as needed. */
void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size);

/* Faults a new block in with one call, for a caller that is about to write all of it. */
void memory_will_fill(void *items, size_t size);

/*
 * Gives the first `size` bytes of the heap huge pages: to fault in tens of MB page by page can take
 * a fifth of a run. Only what is used takes memory. All threads then share that heap, and it is not
 * given back. Call it first.
 */
void memory_expect(size_t size);

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/*
 * A growable array, empty when zeroed. The macros take a pointer to one, and evaluate it more
 * than once. Growing moves the items, so hold indexes across a push, not pointers.
 */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define array_reserve(array, wanted)                                                               \
    ((wanted) > (array)->capacity                                                                  \
         ? (void)((array)->items = memory_grow((array)->items, &(array)->capacity, wanted,         \
                                               sizeof(__typeof__(*(array)->items))))               \
         : (void)0)

/* Like array_reserve(), but leaves no room to spare: for an array that will grow no further. */
#define array_reserve_exactly(array, wanted)                                                       \
    ((wanted) > (array)->capacity                                                                  \
         ? (void)((array)->items = memory_resize((array)->items, (array)->capacity = (wanted),     \
                                                 sizeof *(array)->items))                          \
         : (void)0)

/* Like array_reserve(), for an array that is about to be filled with that many items. */
#define array_reserve_to_fill(array, wanted)                                                       \
    (array_reserve(array, wanted),                                                                 \
     memory_will_fill((array)->items, (wanted) * sizeof *(array)->items))

/* The item is variadic so that a compound literal needs no brackets. */
#define array_push(array, ...)                                                                     \
    __extension__({                                                                                \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        array_reserve(array, (array)->count + 1);                                                  \
        (array)->items[(array)->count++] = pushed_;                                                \
    })

/* Appends zeroed items until there are `wanted`: for an array that is indexed by an id. */
#define array_extend(array, wanted)                                                                \
    __extension__({                                                                                \
        while ((array)->count < (wanted))                                                          \
            array_push(array, {0});                                                                \
    })

#define array_last(array) ((array)->items[(array)->count - 1])

/* Declares `item` as a pointer to each item in turn. */
#define array_for_each(item, array)                                                                \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

#define array_sort(array, compare)                                                                 \
    ((array)->count > 1                                                                            \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)     \
         : (void)0)

#define array_deinit(array)                                                                        \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
