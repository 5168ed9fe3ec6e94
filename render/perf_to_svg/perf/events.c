#include "render/perf_to_svg/perf/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_HERTZ "997"

/* perf's default buffer is half a MiB for each CPU, which is too small for copies of stacks. */
#define MAX_BUFFER_MIB 16
#define MAX_ALL_BUFFERS_MIB 256

/* One event of a list such as "{cycles:u,cpu/event=60,umask=1/k}:S,sched:sched_switch". */
struct listed_event {
    struct str opening;   /* "{" */
    struct str whole;     /* "cpu/event=60,umask=1/k" */
    struct str name;      /* "cpu" */
    struct str terms;     /* "event=60,umask=1" */
    struct str modifiers; /* "k" */
    struct str closing;   /* "}:S," */
    bool is_tracepoint;   /* or a breakpoint, "mem:0x1000" */
};

static bool is_modifier(char c)
{
    return c && strchr("ukhpPGHSDIWebRX", c);
}

static bool is_name_byte(char c)
{
    return !strchr("/,}", c);
}

static bool is_opening(char c)
{
    return c == '{' || is_blank(c);
}

static struct listed_event take_event(struct str *list)
{
    struct listed_event event = {.opening = str_take_while(list, is_opening)};
    struct str start = *list;
    event.modifiers = str_take_while(list, is_name_byte);
    event.name = str_take_until(&event.modifiers, ':');
    event.is_tracepoint = event.modifiers.len && !str_all(event.modifiers, is_modifier);
    if (str_eat_prefix(list, STR("/")) && !is_digit(str_first(*list))) /* "mem:0x1000/8" */
        event.terms = str_take_until(list, '/');
    if (!event.modifiers.len)
        event.modifiers = str_take_while(list, is_name_byte);
    str_take_while(list, is_name_byte);
    event.whole = str_head(start, start.len - list->len);
    start = *list;
    str_take_until(list, ',');
    event.closing = str_head(start, start.len - list->len);
    return event;
}

/* The value of "key=" among the terms, or nothing. */
static struct str find_term(struct str terms, struct str key)
{
    while (terms.len) {
        struct str term = str_take_until(&terms, ',');
        if (str_eat_prefix(&term, key))
            return term;
    }
    return STR("");
}

bool events_have_tracepoint(const char *events)
{
    for (struct str list = str_from(events ? events : ""); list.len;) {
        if (take_event(&list).is_tracepoint)
            return true;
    }
    return false;
}

struct str events_first_name(const char *events)
{
    struct str list = str_from(events);
    struct listed_event first = take_event(&list);
    struct str given_name = find_term(first.terms, STR("name="));
    if (str_eat_prefix(&given_name, STR("'")))
        str_eat_suffix(&given_name, STR("'"));
    return given_name.len ? given_name : first.whole;
}

/* perf's buffers count against the limit on locked memory. The trial's pages are never touched. */
static bool may_lock(size_t size)
{
    void *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
    return pages != MAP_FAILED && munmap(pages, size) == 0;
}

/* Tries the event, since capabilities and security modules matter as well as the sysctl. */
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

/* perf falls back to user samples but still asks for kernel frames, which new kernels refuse. */
static bool needs_user_chains(void)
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

static bool may_trace_scheduler(void)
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

/* --buildid-mmap needs perf 5.12 and Linux 5.12. */
static bool can_record_build_ids(void)
{
    struct launch perf = {0};
    launch_add_words(&perf, "perf record --dry-run --buildid-mmap -o /dev/null");
    return succeeds_silently(&perf);
}

static void enlarge_buffers(struct launch *perf)
{
    size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    size_t mib = MAX_BUFFER_MIB;
    while (mib && (mib * cpus > MAX_ALL_BUFFERS_MIB || !may_lock(mib * cpus << 20)))
        mib /= 2;
    if (mib)
        launch_add(perf, "--mmap-pages=%zuM", mib);
}

void events_check_permissions(struct request *request)
{
    bool *has_wakers = &request->fold.sample.waiting.wakers;
    if (weighs_waits(request) && !is_quiet(request) && !may_open((struct perf_event_attr){0}))
        message("you may not sample the kernel, so waits will have their length but no stack; "
                "run as root, or have root run: sysctl kernel.perf_event_paranoid=1");
    if (*has_wakers && !may_trace_scheduler()) {
        *has_wakers = false;
        if (!is_quiet(request))
            message("perf cannot trace sched:sched_waking, so waits will have no wakers; %s",
                    geteuid() ? "run as root" : "that needs /sys/kernel/tracing and CAP_PERFMON");
    }
}

/*
 * --buildid-mmap saves perf from copying binaries into ~/.debug, but a kept recording needs those
 * copies after a rebuild. The clock is the monotonic one, as in jitdumps and sleepers, except for
 * the event of a PMU, since some ("intel_pt//") refuse it.
 */
void events_add_symbol_flags(struct launch *perf, const struct request *request)
{
    const struct record_settings *record = &request->record;
    if (!record->keep && can_record_build_ids())
        launch_add(perf, "--buildid-mmap");
    if (!record->event || !strchr(record->event, '/') || weighs_waits(request))
        launch_add_valued(perf, "-k", "mono");
}

/*
 * -F would thin out the scheduler's tracepoints too, so each event gets a frequency of its own:
 * "cycles/freq=997/u" for "cycles:u". It goes last, since the first term names an event of a PMU.
 */
static void add_with_own_frequency(struct launch *perf, const char *events, const char *frequency)
{
    struct buffer out = {0};
    for (struct str list = str_from(events); list.len;) {
        struct listed_event event = take_event(&list);
        buffer_add(&out, event.opening);
        if (event.is_tracepoint || find_term(event.terms, STR("freq=")).len ||
            find_term(event.terms, STR("period=")).len)
            buffer_add(&out, event.whole);
        else
            buffer_printf(&out, "%.*s/%.*s%sfreq=%s/%.*s", STR_ARG(event.name),
                          STR_ARG(event.terms), event.terms.len ? "," : "", frequency,
                          STR_ARG(event.modifiers));
        buffer_add(&out, event.closing);
    }
    launch_add(perf, "-e");
    launch_add(perf, "%s", buffer_cstr(&out));
    buffer_deinit(&out);
}

/* Faults and switches come in bursts, which a frequency would weigh wrongly. */
static void add_rate(struct launch *perf, const struct record_settings *record)
{
    struct live_event event;
    bool is_bursty = record->event && live_event_parse(record->event, &event) &&
                     event.type == PERF_TYPE_SOFTWARE && !live_event_measures_time(&event);
    launch_add_valued(perf, "-F", record->frequency);
    launch_add_valued(perf, "-c", record->period);
    if (!record->frequency && !record->period && !events_have_tracepoint(record->event))
        launch_add_words(perf, is_bursty ? "-c 1" : "-F " DEFAULT_HERTZ);
}

void events_choose(struct launch *perf, const struct request *request)
{
    const char *event = request->record.event;
    const char *frequency = request->record.frequency;
    bool has_waits = weighs_waits(request);
    bool has_tracepoint = events_have_tracepoint(event);

    /* Even --off-cpu needs samples, to tell whether a thread that never switches ran or slept. */
    if (has_waits && !event)
        event = "cpu-clock";

    if (request->fold.sample.waiting.wakers) {
        if (request->record.period ||
            (frequency && (has_tracepoint || strcmp(frequency, "max") == 0)))
            fail(STATUS_MISUSE,
                 "with --wakers, perf wants -F with a number, and events that are no tracepoints");
        add_with_own_frequency(perf, event, frequency ? frequency : DEFAULT_HERTZ);
        launch_add_words(perf, "-e sched:sched_switch -e sched:sched_waking");
    } else {
        launch_add_valued(perf, "-e", event);
        add_rate(perf, &request->record);
        launch_add_valued(perf, "-e", has_waits ? "context-switches/period=1/" : NULL);
    }
    if (has_waits)
        launch_add(perf, "--switch-events");
    if (request->record.buffer_size)
        launch_add(perf, "--mmap-pages=%s", request->record.buffer_size);
    else
        enlarge_buffers(perf);
    if (needs_user_chains())
        launch_add(perf, "--user-callchains");
}
