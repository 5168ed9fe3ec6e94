/*
 * Three callers spend 70, 20 and 10% of the time in a leaf that makes no frame. With an argument,
 * they run under that many KB of stack.
 */
#include <stdlib.h>

#define KEPT __attribute__((noinline))
#define UNIT 20000000L

static volatile long sink;

static KEPT void leaf(long count)
{
    while (count--)
        sink += count;
}

static KEPT void large(void)
{
    leaf(7 * UNIT);
    sink++;
}

static KEPT void medium(void)
{
    leaf(2 * UNIT);
    sink++;
}

static KEPT void small(void)
{
    leaf(UNIT);
    sink++;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
static KEPT void descend(long kilobytes)
{
    volatile char room[1000];
    room[0] = 0;
    if (kilobytes) {
        descend(kilobytes - 1);
    } else {
        large();
        medium();
        small();
    }
    sink += room[0];
}

int main(int argc, char **argv)
{
    descend(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    return 0;
}
