/*
 * Threads and processes whose page faults, system calls and CPU time are known.
 *
 *     crowd faults           4,000 faults in each of two functions
 *     crowd calls            500 calls of getppid()
 *     crowd burn MS          uses so much CPU time
 *     crowd steps N THREADS  each thread does a fixed amount of work; prints the seconds that
 * passed, and the CPU seconds of this process and of its parent
 *
 * These make a file "ready", and then wait until there is a file "go":
 *
 *     crowd threads N        N threads, which go on starting after "ready"; each then faults twice
 *     crowd family           a master, a child and a grandchild fault 100 times, as does a new
 * child
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 4000
#define WARM_UP_MS 250

static pthread_t threads[MAX_THREADS];
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static long steps;

static char *fresh_pages(size_t count)
{
    size_t size = count * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

/* The page comes from the caller, so that this function has no fault but the wanted one. */
static void touch(volatile char *page)
{
    *page = 1;
}

static void fault(size_t count)
{
    char *pages = fresh_pages(count);
    for (size_t i = 0; i < count; i++)
        touch(pages + i * (size_t)getpagesize());
}

static void first_half(void)
{
    fault(4000);
}

static void second_half(void)
{
    fault(4000);
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void step(void)
{
    static volatile unsigned long seed = 1;
    register unsigned long value = seed;
    for (register int i = 0; i < 100000; i++)
        value = value * value + 1;
    if (value == 3) /* which is no square plus one */
        abort();
}

static void burn(long milliseconds)
{
    while (seconds(CLOCK_THREAD_CPUTIME_ID) * 1000 < (double)milliseconds)
        step();
}

static void *take_steps(void *unused)
{
    for (long i = 0; i < steps; i++)
        step();
    return unused;
}

/* A recorder reads its symbols during the warm-up. */
static void time_steps(long count)
{
    burn(WARM_UP_MS);
    clockid_t parent;
    clock_getcpuclockid(getppid(), &parent);
    double start = seconds(CLOCK_MONOTONIC);
    double own_start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    double parent_start = seconds(parent);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, take_steps, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%f %f %f\n", seconds(CLOCK_MONOTONIC) - start,
           seconds(CLOCK_PROCESS_CPUTIME_ID) - own_start, seconds(parent) - parent_start);
}

static void announce(void)
{
    fclose(fopen("ready", "w"));
}

/* A test that fails may never say "go". */
static void await_go(void)
{
    alarm(60);
    while (access("go", F_OK) != 0)
        usleep(5000);
}

static void *pass_gate(void *unused)
{
    pthread_mutex_lock(&gate);
    fault(2);
    usleep(1);
    pthread_mutex_unlock(&gate);
    return unused;
}

static void start_threads(long count)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 << 10);
    pthread_mutex_lock(&gate);
    announce();
    for (long i = 0; i < count; i++) {
        if (pthread_create(&threads[i], &small, pass_gate, NULL) != 0)
            exit(1);
        usleep(50);
    }
    await_go();
    pthread_mutex_unlock(&gate);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void start_family(void)
{
    pid_t master = getpid();
    pid_t child = fork();
    if (child == 0 && fork() == 0)
        announce();
    await_go();
    if (getpid() == master)
        fork();
    fault(100);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "faults") == 0) {
        first_half();
        second_half();
    } else if (strcmp(mode, "calls") == 0) {
        for (int i = 0; i < 500; i++)
            getppid();
    } else if (strcmp(mode, "burn") == 0) {
        burn(number);
    } else if (strcmp(mode, "steps") == 0 && argc > 3) {
        steps = number;
        time_steps(strtol(argv[3], NULL, 10));
    } else if (strcmp(mode, "threads") == 0 && number <= MAX_THREADS) {
        start_threads(number);
    } else if (strcmp(mode, "family") == 0) {
        start_family();
    } else {
        return 2;
    }
    return 0;
}
