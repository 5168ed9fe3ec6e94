#include "collapse/perf/live/counters.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collapse/perf/live/targets.h"

/* Descriptors that are left for binaries and for /proc. */
#define SPARE_DESCRIPTORS 16

/* A process may start threads without end, but by this pass they inherit their counters. */
#define MAX_ATTACH_PASSES 4

/* COMMAND has been forked already, and keeps its own limit. */
void counters_raise_limit(struct counters *counters)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    counters->max_descriptors = limit.rlim_max;
}

static void require_descriptors(const struct counters *counters, size_t threads)
{
    size_t cpus = counters->rings->list.count;
    size_t needed = (threads * counters->events->count + 1) * cpus + SPARE_DESCRIPTORS;
    if (needed > counters->max_descriptors)
        fail(
            STATUS_FAILED,
            "recording %zu thread%s takes %zu descriptors, and the limit is %zu; raise ulimit -n%s",
            threads, plural(threads), needed, counters->max_descriptors,
            threads > 1 ? ", or record with -a" : "");
}

/* Opens every event on every CPU for a thread, or for all if `tid` is -1. Returns errno, or 0. */
static int attach(struct counters *counters, pid_t tid)
{
    array_for_each(ring, &counters->rings->list) {
        for (uint32_t event = 0; event < counters->events->count; event++) {
            int fd = event_open(&counters->events->items[event].attributes, tid, ring->cpu);
            struct counter counter = {fd, event};
            if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
                ioctl(fd, PERF_EVENT_IOC_ID, &counter.id) != 0)
                return errno;
            array_push(&counters->list, counter);
        }
    }
    return 0;
}

static void attach_to_thread(struct counters *counters, struct target_thread thread)
{
    names_intern(&counters->attached, KEY_OF(thread.tid));
    int error = attach(counters, (pid_t)thread.tid);
    bool is_forbidden = error == EACCES || error == EPERM;
    if (is_forbidden && !pid_list_has(&counters->settings->pids, thread.pid))
        counters->forbidden_threads++;
    else if (is_forbidden)
        fail(STATUS_FAILED,
             "process %" PRIu32 " is another user's, or has more rights than you; "
             "run as root",
             thread.pid);
    else if (error && error != ESRCH)
        fail(STATUS_FAILED, "cannot record process %" PRIu32 ": %s", thread.pid, strerror(error));
}

/*
 * A thread that starts while we attach may have inherited all of its counters, some or none. It
 * gets a set of its own to be sure, and the sampler drops what comes twice.
 */
static void attach_to_processes(struct counters *counters)
{
    target_list threads = {0};
    for (int pass = 0; pass < MAX_ATTACH_PASSES; pass++) {
        size_t known = names_count(&counters->attached);
        targets_list(counters->settings, &threads);
        require_descriptors(counters, threads.count);
        array_for_each(thread, &threads) {
            if (names_find(&counters->attached, KEY_OF(thread->tid)) == NO_NAME)
                attach_to_thread(counters, *thread);
        }
        if (names_count(&counters->attached) == known)
            break;
        counters->may_count_twice = pass > 0;
    }
    array_deinit(&threads);
}

void counters_attach(struct counters *counters, const struct command *command)
{
    const struct live_settings *settings = counters->settings;
    if (settings->pids.count) {
        attach_to_processes(counters);
        return;
    }
    require_descriptors(counters, 1);
    int error = attach(counters, settings->all_cpus ? -1 : command->pid);
    if (settings->all_cpus && (error == EACCES || error == EPERM))
        fail(STATUS_FAILED, "you may not record the whole system; run as root, or have root run: "
                            "sysctl kernel.perf_event_paranoid=0");
    if (error)
        fail(STATUS_FAILED, "cannot record: %s", strerror(error));
}

void counters_control(const struct counters *counters, unsigned request)
{
    array_for_each(counter, &counters->list)
        ioctl(counter->fd, request, 0);
}

struct reading counters_read(const struct counters *counters)
{
    struct reading sum = {0};
    array_for_each(counter, &counters->list) {
        struct reading reading = {0};
        if (read(counter->fd, &reading, sizeof reading) > 0)
            sum = (struct reading){sum.count + reading.count, sum.lost + reading.lost};
    }
    return sum;
}

/* A counter hangs up once its thread and all that have inherited it are gone. */
bool counters_are_live(struct counters *counters)
{
    for (; counters->ended < counters->list.count; counters->ended++) {
        struct pollfd counter = {counters->list.items[counters->ended].fd};
        if (poll(&counter, 1, 0) <= 0 || !(counter.revents & POLLHUP))
            return true;
    }
    return false;
}

void counters_deinit(struct counters *counters)
{
    array_for_each(counter, &counters->list)
        close(counter->fd);
    array_deinit(&counters->list);
    names_deinit(&counters->attached);
}
