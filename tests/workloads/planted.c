/*
 * Programs whose profiles are known, and programs that notice if sampling disturbs them. Each runs
 * for about MS milliseconds, and prints what it has measured as "NAME NUMBER".
 *
 *     planted callers MS    three callers of one leaf, at 6 : 3 : 1
 *     planted kernel MS     reader() is in read(), and compute() in user code
 *     planted naps MS       many short waits in two functions, and a long one in a third
 *     planted forks MS      a server that forks a worker for each job
 *     planted idle MS       1,000 threads that sleep, and one that works
 *     planted timeouts MS   counts the waits that fail or end early
 *     planted transfers MS  counts the writes and reads that are short, and the bytes that are
 * wrong planted signals MS    counts the signals that go missing
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define NOINLINE __attribute__((noinline))

static int64_t deadline;
static char block[1 << 20];

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static void report(const char *name, int64_t number)
{
    printf("%s %" PRId64 "\n", name, number);
}

static NOINLINE void spin(int turns)
{
    for (volatile int i = 0; i < turns; i++)
        continue;
}

/* Each has a body of its own, so that no compiler merges them. */
#define SPINNER(name, turns)                                                                       \
    static NOINLINE int64_t name(void)                                                             \
    {                                                                                              \
        int64_t start = cpu_time();                                                                \
        spin(turns);                                                                               \
        return cpu_time() - start;                                                                 \
    }

SPINNER(large, 1200000)
SPINNER(medium, 600000)
SPINNER(small, 200000)
SPINNER(compute, 100000)
SPINNER(job, 20000000)

static void callers(void)
{
    int64_t sums[3] = {0};
    while (cpu_time() < deadline) {
        sums[0] += large();
        sums[1] += medium();
        sums[2] += small();
    }
    report("large", sums[0]);
    report("medium", sums[1]);
    report("small", sums[2]);
}

static NOINLINE int64_t reader(int fd)
{
    int64_t start = cpu_time();
    if (read(fd, block, sizeof block) != sizeof block)
        exit(1);
    return cpu_time() - start;
}

static void kernel(void)
{
    int fd = open("/dev/urandom", O_RDONLY);
    int64_t sums[2] = {0};
    while (cpu_time() < deadline) {
        sums[0] += reader(fd);
        sums[1] += compute();
    }
    report("reader", sums[0]);
    report("compute", sums[1]);
}

#define NAPPER(name, length)                                                                       \
    static NOINLINE int64_t name(void)                                                             \
    {                                                                                              \
        int64_t start = now();                                                                     \
        nanosleep(&(struct timespec){.tv_nsec = (length)}, NULL);                                  \
        return now() - start;                                                                      \
    }

NAPPER(blink, 500 * US)
NAPPER(doze, 2 * MS)
NAPPER(slumber, 100 * MS)

static void naps(void)
{
    int64_t sums[3] = {0};
    for (int64_t end = now() + deadline; now() < end;) {
        for (int i = 0; i < 60; i++) {
            sums[0] += blink() + blink();
            sums[1] += doze();
        }
        sums[2] += slumber();
    }
    report("blink", sums[0]);
    report("doze", sums[1]);
    report("slumber", sums[2]);
}

static void forks(void)
{
    for (int64_t end = now() + deadline; now() < end; wait(NULL)) {
        if (fork() == 0) {
            report("job", job());
            exit(0);
        }
    }
}

static NOINLINE void *idler(void *unused)
{
    pause();
    return unused;
}

static void idle(void)
{
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 256 << 10);
    for (int i = 0; i < 1000; i++)
        pthread_create(&(pthread_t){0}, &small_stack, idler, NULL);
    callers();
}

/* The calls of signal(7) that fail after a stop. */
static bool wait_once(int kind, int64_t length, int poller, int socket)
{
    struct timespec time = {.tv_nsec = length};
    sigset_t none;
    sigemptyset(&none);
    switch (kind) {
    case 0:
        return epoll_wait(poller, &(struct epoll_event){0}, 1, (int)(length / MS)) == 0;
    case 1:
        return sigtimedwait(&none, NULL, &time) < 0 && errno == EAGAIN;
    case 2:
        return nanosleep(&time, NULL) == 0;
    default:
        return read(socket, block, 1) < 0 && errno == EAGAIN;
    }
}

static void timeouts(void)
{
    int ends[2];
    int poller = epoll_create1(0);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 1000},
               sizeof(struct timeval));
    int64_t faults = 0;
    int kind = 0;
    for (int64_t end = now() + deadline; now() < end; kind = (kind + 1) % 16) {
        spin((int)(random() % 100000));
        int which = kind < 4 ? kind : kind % 2;
        int64_t length = which == 1 ? 20 * US : MS;
        int64_t start = now();
        bool is_right = wait_once(which, length, poller, ends[0]);
        faults += !is_right || (which < 3 && now() - start < length); /* a socket counts in ticks */
    }
    report("faults", faults);
}

static _Noreturn void check_stream(int fd)
{
    static char got[1 << 16];
    size_t at = 0;
    for (ssize_t length; (length = read(fd, got, sizeof got)) > 0;) {
        for (ssize_t i = 0; i < length; i += 61) {
            if (got[i] != block[(at + (size_t)i) % sizeof block])
                _exit(1);
        }
        at += (size_t)length;
    }
    _exit(at % sizeof block != 0);
}

static ssize_t transfer(int kind, int pipe, int socket)
{
    static char scratch[sizeof block];
    struct iovec parts[] = {
        {block, 5}, {block + 5, 300000}, {block + 300005, sizeof block - 300005}};
    switch (kind) {
    case 0:
        return write(pipe, block, sizeof block);
    case 1:
        return writev(pipe, parts, 3);
    case 2:
        return send(socket, block, sizeof block, 0);
    case 3:
        return sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
    default:
        return getrandom(scratch, sizeof scratch, 0);
    }
}

static void transfers(void)
{
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = (char)random();
    int ends[2][2];
    if (pipe(ends[0]) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends[1]) != 0)
        exit(1);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            close(ends[0][1]);
            close(ends[1][1]);
            if (i == 0)
                close(ends[1][0]);
            check_stream(ends[i][0]);
        }
        close(ends[i][0]); /* so that a reader that gives up ends us too */
    }
    int64_t faults = 0;
    int kind = 0;
    for (int64_t end = now() + deadline; now() < end; kind = (kind + 1) % 5)
        faults += transfer(kind, ends[0][1], ends[1][1]) != sizeof block;
    close(ends[0][1]);
    close(ends[1][1]);
    for (int status; wait(&status) > 0;)
        faults += status != 0;
    report("faults", faults);
}

static volatile sig_atomic_t caught;

static void count_signal(int number)
{
    caught += number == SIGUSR1;
}

static void signals(void)
{
    signal(SIGUSR1, count_signal);
    int64_t sent = 0;
    for (int64_t end = now() + deadline; now() < end; sent++)
        raise(SIGUSR1);
    report("faults", sent - caught);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"callers", callers}, {"kernel", kernel},      {"naps", naps},
                 {"forks", forks},     {"idle", idle},          {"timeouts", timeouts},
                 {"signals", signals}, {"transfers", transfers}};
    for (size_t i = 0; argc == 3 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            deadline = strtol(argv[2], NULL, 10) * MS;
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
