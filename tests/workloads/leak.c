/* Leaks 10 MB in cache_fill and 16 bytes in two other places, and frees far more. */
#include <stdlib.h>
#include <string.h>

void *volatile kept;

__attribute__((noinline)) static void cache_fill(void)
{
    kept = memset(malloc(100000), 1, 100000);
}

__attribute__((noinline)) static void log_open(void)
{
    kept = malloc(8);
}

__attribute__((noinline)) static void scratch(void)
{
    kept = memset(malloc(300000), 1, 300000);
    free(kept);
}

__attribute__((noinline)) static void serve(void)
{
    scratch();
    cache_fill();
}

int main(void)
{
    log_open();
    kept = malloc(8);
    for (int i = 0; i < 100; i++)
        serve();
    kept = NULL;
    return 0;
}
