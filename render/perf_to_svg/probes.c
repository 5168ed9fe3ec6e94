#include "render/perf_to_svg/probes.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "render/perf_to_svg/launch.h"

/* The kernel charges perf's buffers to the same limit. These pages are never filled. */
bool may_lock(size_t size)
{
    void *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
    return pages != MAP_FAILED && munmap(pages, size) == 0;
}

/* Capabilities and security modules have a say too, so the sysctl alone does not tell. */
static bool may_open(struct perf_event_attr event)
{
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
    event.size = sizeof event;
    event.disabled = true;
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno != EACCES && errno != EPERM;
    close(fd);
    return true;
}

bool may_sample_kernel(void)
{
    return may_open((struct perf_event_attr){0});
}

/* perf falls back to user samples but still asks for kernel frames, which new kernels refuse. */
bool needs_user_chains(void)
{
    struct perf_event_attr event = {.exclude_kernel = true, .sample_type = PERF_SAMPLE_CALLCHAIN};
    if (may_open(event))
        return false;
    event.exclude_callchain_kernel = true;
    return may_open(event);
}

static bool succeeds_silently(struct launch *perf)
{
    return !process_wait(
        launch_start(perf, (struct streams){STREAM_NULL, STREAM_NULL, STREAM_NULL}));
}

bool may_trace_scheduler(void)
{
    int data = memory_file();
    struct launch perf = {0};
    launch_add_words(&perf, "perf record -q -B -N -e sched:sched_waking -o");
    launch_add(&perf, OWN_FILE_PATH, (int)getpid(), data);
    launch_add(&perf, "true");
    bool is_allowed = succeeds_silently(&perf);
    close(data);
    return is_allowed;
}

/* It takes perf 5.12 and Linux 5.12. */
bool can_record_build_ids(void)
{
    struct launch perf = {0};
    launch_add_words(&perf, "perf record --dry-run --buildid-mmap -o /dev/null");
    return succeeds_silently(&perf);
}

bool may_read_tracepoints(void)
{
    return access("/sys/kernel/tracing/events", X_OK) == 0 ||
           access("/sys/kernel/debug/tracing/events", X_OK) == 0;
}

struct buffer tracepoint_warnings(const char *events)
{
    struct launch perf = {0};
    launch_add_words(&perf, "perf record -q --dry-run -o /dev/null");
    launch_add_valued(&perf, "-e", events);
    int file = memory_file();
    struct buffer warnings = {0};
    if (!process_wait(launch_start(&perf, (struct streams){STREAM_NULL, STREAM_NULL, file}))) {
        size_t size = (size_t)lseek(file, 0, SEEK_END);
        if (pread(file, buffer_reserve(&warnings, size), size, 0) == (ssize_t)size)
            warnings.len = size;
    }
    close(file);
    return warnings;
}
