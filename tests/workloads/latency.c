/*
 * Plants three waits for collapse-tracecmd --latency, and prints how long each took by its own
 * clock: a sleep, a contended mutex, and a read of the block device that is named.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BLOCK_SIZE 4096

static int terminal;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void sleep_ms(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

/* The kernel lets one thread at a time read a terminal, and has the others wait for a mutex. */
static void *read_line(void *ns)
{
    char line[8];
    long long start = now();
    if (read(terminal, line, sizeof line) < 0)
        abort();
    *(long long *)ns = now() - start;
    return NULL;
}

static long long contend(void)
{
    int keyboard = posix_openpt(O_RDWR);
    unlockpt(keyboard);
    terminal = open(ptsname(keyboard), O_RDWR | O_NOCTTY);
    pthread_t holder;
    pthread_t waiter;
    long long held;
    long long waited;
    pthread_create(&holder, NULL, read_line, &held);
    sleep_ms(300);
    pthread_create(&waiter, NULL, read_line, &waited);
    sleep_ms(1500);
    if (write(keyboard, "a\nb\n", 4) < 0)
        abort();
    pthread_join(holder, NULL);
    pthread_join(waiter, NULL);
    return waited;
}

static long long read_block(const char *path)
{
    static _Alignas(BLOCK_SIZE) char block[BLOCK_SIZE];
    int device = open(path, O_RDONLY | O_DIRECT);
    long long start = now();
    if (read(device, block, sizeof block) < 0)
        abort();
    return now() - start;
}

int main(int argc, char **argv)
{
    long long start = now();
    select(0, NULL, NULL, NULL, &(struct timeval){.tv_sec = 1});
    printf("system_call %lld\n", now() - start);
    printf("lock %lld\n", contend());
    printf("block %lld\n", read_block(argv[argc - 1]));
    return 0;
}
