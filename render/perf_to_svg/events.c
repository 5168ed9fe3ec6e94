#include "render/perf_to_svg/events.h"

#include <unistd.h>

#include "render/perf_to_svg/probes.h"

#define DEFAULT_FREQUENCY "997"

/* perf's own buffers take half a MiB for each CPU, which every hit of an event soon fills. */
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
    struct fold_settings *fold = &request->fold;
    bool is_quiet = request->line.verbosity == VERBOSITY_QUIET;
    if (weighs_waits(fold) && !is_quiet && !may_sample_kernel())
        message("you may not sample the kernel, so waits will have their length but no stack; "
                "run as root, or have root run: sysctl kernel.perf_event_paranoid=1");
    if (fold->wakers && !may_trace_scheduler()) {
        fold->wakers = false;
        if (!is_quiet)
            message("perf cannot trace sched:sched_waking, so waits will have no wakers; %s",
                    geteuid() ? "run as root" : "that needs /sys/kernel/tracing and CAP_PERFMON");
    }
}

/*
 * With --buildid-mmap, perf copies no binaries into ~/.debug, and a kept recording needs them after
 * a rebuild. jitdump's times and the sleepers' are on the monotonic clock, which some PMUs
 * ("intel_pt//") refuse.
 */
void events_add_symbol_flags(struct launch *perf, const struct request *request)
{
    const struct record_settings *record = &request->record;
    if (!record->keep && can_record_build_ids())
        launch_add(perf, "--buildid-mmap");
    if (!record->event || !strchr(record->event, '/') || weighs_waits(&request->fold))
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

void events_choose(struct launch *perf, const struct request *request)
{
    const char *event = request->record.event;
    const char *frequency = request->record.frequency;
    bool has_waits = weighs_waits(&request->fold);
    bool has_tracepoint = events_have_tracepoint(event);

    /* Even --off-cpu needs samples, to tell whether a thread that never switches ran or slept. */
    if (has_waits && !event)
        event = "cpu-clock";

    if (request->fold.wakers) {
        if (frequency && (has_tracepoint || strcmp(frequency, "max") == 0))
            fail(STATUS_MISUSE,
                 "with --wakers, -F wants a number, and events that are no tracepoints");
        add_with_own_frequency(perf, event, frequency ? frequency : DEFAULT_FREQUENCY);
        launch_add_words(perf, "-e sched:sched_switch -e sched:sched_waking");
    } else {
        launch_add_valued(perf, "-e", event);
        launch_add_valued(perf, "-F", frequency || has_tracepoint ? frequency : DEFAULT_FREQUENCY);
        launch_add_valued(perf, "-e", has_waits ? "context-switches/period=1/" : NULL);
    }
    if (has_waits)
        launch_add(perf, "--switch-events");
    if (request->record.buffer_size)
        launch_add(perf, "--mmap-pages=%s", request->record.buffer_size);
    else if (has_waits || (has_tracepoint && !frequency))
        enlarge_buffers(perf);
    if (needs_user_chains())
        launch_add(perf, "--user-callchains");
}
