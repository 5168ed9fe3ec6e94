#include "common/base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/message.h"

/* A first block is about this size, so that very many short arrays of large items stay small. */
#define FIRST_BYTES 64

/* From this size on, one call for all of a block's pages is faster than a fault for each. */
#define WORTH_POPULATING ((size_t)64 << 10)

/* Two of them, so that one lies within the block wherever that starts. */
#define WORTH_HUGE_PAGES ((size_t)4 << 20)

/* How the heap grows beyond what was expected. */
#define HEAP_STEP (512 << 10)

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif

void out_of_memory(void)
{
    /* Several threads may run out at once, and only one may call exit(). */
    static atomic_flag exiting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&exiting))
        pause();
    fail(STATUS_FAILED, "out of memory; raise the limit (ulimit -v), or split the input");
}

void *memory_new(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        out_of_memory();
    memory_will_fill(items, count * size);
    return items;
}

void *memory_resize(void *items, size_t count, size_t size)
{
    items = reallocarray(items, count ? count : 1, size);
    if (!items)
        out_of_memory();
    return items;
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t doubled = *capacity ? 2 * *capacity : FIRST_BYTES / size;
    *capacity = wanted > doubled ? wanted : doubled;
    return memory_resize(items, *capacity, size);
}

/* Only advice: where the kernel declines, nothing changes. */
static void advise(void *start, size_t size, int advice)
{
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - into_page, into_page + size, advice);
}

void memory_will_fill(void *items, size_t size)
{
    if (size >= WORTH_HUGE_PAGES)
        advise(items, size, MADV_HUGEPAGE);
    if (size >= WORTH_POPULATING)
        advise(items, size, MADV_POPULATE_WRITE);
}

/* Has glibc grow its heap in one step, keep it, and serve all threads from it. */
void memory_expect(size_t size)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, 2 * (int)size);
    mallopt(M_MMAP_THRESHOLD, 2 * HEAP_STEP);
    mallopt(M_TOP_PAD, (int)size);
    void *start = malloc(HEAP_STEP);
    mallopt(M_TOP_PAD, HEAP_STEP);
    if (start)
        advise(start, size, MADV_HUGEPAGE);
    free(start);
#else
    (void)size;
#endif
}
