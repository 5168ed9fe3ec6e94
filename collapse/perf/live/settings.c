#include "collapse/perf/live/settings.h"

#include <linux/perf_event.h>
#include <unistd.h>

/* A record's size has 16 bits, and a copy of the stack is made of words. */
#define MAX_COPY_SIZE 65528
#define PERF_COPY_SIZE 8192

/* The kernel samples no faster, and would still give each sample the period that was asked for. */
#define MIN_CLOCK_PERIOD 10000

#define MAX_RING_SIZE (UINT64_C(1) << 30)

static const struct generic_event {
    const char *names;
    uint32_t type;
    uint64_t config;
} generic_events[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
    {"context-switches cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"cycles cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
};

static const struct generic_event *find_generic_event(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(generic_events); i++) {
        for (struct str names = str_from(generic_events[i].names); names.len;) {
            if (str_equal(str_take_word(&names), name))
                return &generic_events[i];
        }
    }
    return NULL;
}

/* "sched:sched_switch", and not "L1-dcache-loads:p" or "mem:0x1000". */
static bool is_tracepoint_name(struct str name)
{
    struct str system = str_take_until(&name, ':');
    return system.len && str_all(system, is_word) && str_all(name, is_word) &&
           name.len > strspn(name.data, "ukhpPGHSDIW") && !str_equal(system, STR("mem")) &&
           !find_generic_event(system);
}

bool live_event_parse(const char *text, struct live_event *event)
{
    *event = (struct live_event){str_from(text), PERF_TYPE_TRACEPOINT};
    event->excludes_kernel = str_eat_suffix(&event->name, STR(":u"));
    event->excludes_user = !event->excludes_kernel && str_eat_suffix(&event->name, STR(":k"));
    const struct generic_event *generic = find_generic_event(event->name);
    if (!generic)
        return is_tracepoint_name(event->name);
    event->type = generic->type;
    event->config = generic->config;
    return true;
}

bool live_event_measures_time(const struct live_event *event)
{
    return event->type != PERF_TYPE_TRACEPOINT &&
           (str_ends_with(event->name, STR("-clock")) || str_ends_with(event->name, STR("cycles")));
}

bool live_wants_cpu_time(const struct live_settings *settings)
{
    return !settings->event || strcmp(settings->event, "cpu-clock") == 0 ||
           strcmp(settings->event, "task-clock") == 0;
}

static bool set_event(void *field, const char *value, struct buffer *error)
{
    if (*(const char **)field)
        buffer_add(error, STR("is given twice, and a profile has one event"));
    else if (!live_event_parse(value, &(struct live_event){0}))
        buffer_add(error, STR("wants one event such as cpu-clock, cycles:u, page-faults or "
                              "sched:sched_switch; record any other with perf"));
    else
        return option_text(field, value, error);
    return false;
}

static bool is_separator(char c)
{
    return c == ',' || c == '\n' || is_blank(c);
}

bool pid_list_set(void *field, const char *value, struct buffer *error)
{
    struct str rest = str_from(value);
    str_take_while(&rest, is_separator);
    do {
        uint64_t pid;
        if (!str_to_u64(str_take_while(&rest, is_digit), &pid) || !pid || pid > INT32_MAX) {
            buffer_add(error, STR("wants process ids, with commas or blanks between them"));
            return false;
        }
        array_push((pid_list *)field, (uint32_t)pid);
        str_take_while(&rest, is_separator);
    } while (rest.len);
    return true;
}

bool pid_list_has(const pid_list *pids, uint32_t wanted)
{
    array_for_each(pid, pids) {
        if (*pid == wanted)
            return true;
    }
    return false;
}

/* "fp", "dwarf" or "dwarf,16384" */
static bool set_call_graph(void *field, const char *value, struct buffer *error)
{
    struct str text = str_from(value);
    uint64_t size = PERF_COPY_SIZE;
    bool is_fp = str_equal(text, STR("fp"));
    bool is_dwarf = str_equal(text, STR("dwarf")) ||
                    (str_eat_prefix(&text, STR("dwarf,")) && str_to_u64(text, &size));
    if ((!is_fp && !is_dwarf) || !size || size > MAX_COPY_SIZE) {
        buffer_printf(error, "wants fp, dwarf, or dwarf,SIZE with up to %d bytes", MAX_COPY_SIZE);
        return false;
    }
    *(struct stack_capture *)field = (struct stack_capture){is_fp, (uint32_t)(size + 7) / 8 * 8};
    return true;
}

/* "16M", or a bare number of `unit` bytes. */
static bool parse_size(struct str text, uint64_t unit, uint64_t *size)
{
    static const char suffixes[] = "BKMG";
    const char *suffix = text.len ? strchr(suffixes, str_last(text)) : NULL;
    if (suffix) {
        unit = UINT64_C(1) << 10 * (suffix - suffixes);
        text.len--;
    }
    return str_to_u64(text, size) && *size && !__builtin_mul_overflow(*size, unit, size);
}

static bool set_size(void *field, const char *value, struct buffer *error)
{
    if (parse_size(str_from(value), 1, field))
        return true;
    buffer_add(error, STR("wants a whole number and B, K, M or G, as in 500M"));
    return false;
}

/* The kernel wants a power of two. */
static bool set_ring_size(void *field, const char *value, struct buffer *error)
{
    uint64_t page = (uint64_t)getpagesize();
    uint64_t wanted;
    if (!parse_size(str_from(value), page, &wanted) || wanted > MAX_RING_SIZE) {
        buffer_add(error, STR("wants a number of pages, or a size such as 16M, up to 1G"));
        return false;
    }
    uint64_t *size = field;
    for (*size = page; *size < wanted;)
        *size *= 2;
    return true;
}

static bool set_interval(void *field, const char *value, struct buffer *error)
{
    if (duration_parse(str_from(value), field) && *(int64_t *)field > 0)
        return true;
    buffer_add(error, STR("wants a length of time, such as 2s or 500ms"));
    return false;
}

#define FIELD(member) .offset = offsetof(struct live_settings, member)

const struct option live_options[] = {
    {"event", 'e', .value = "EVENT", .set = set_event, FIELD(event),
     .help = "record this event, such as cycles, page-faults or a tracepoint (cpu-clock)"},
    {"freq", 'F', .value = "HZ", .set = option_positive, FIELD(frequency),
     .help = "take so many samples a second (997; of faults, switches and tracepoints, every hit)"},
    {"count", 'c', .value = "PERIOD", .set = option_positive, FIELD(period),
     .help = "take a sample every PERIOD events"},
    {"all-cpus", 'a', .set = option_flag, FIELD(all_cpus), .help = "record the whole system"},
    {"attach", 'p', .value = "PID", .set = pid_list_set, FIELD(pids),
     .help = "record these running processes, with their threads and descendants"},
    {"no-children", .set = option_flag, FIELD(no_children), .help = "leave descendants out"},
    {"no-runtime", .set = option_flag, FIELD(no_runtime),
     .help = "do not have node, java or Python name their generated code"},
    {"ptrace", .set = option_flag, FIELD(ptrace),
     .help = "let -p stop threads for their stacks, where you may not sample the kernel"},
    {"call-graph", .value = "MODE", .set = set_call_graph, FIELD(call_graph),
     .help = "fp follows frame pointers alone; dwarf,SIZE copies so many bytes of each stack"},
    {"mmap-pages", .value = "N", .set = set_ring_size, FIELD(ring_size),
     .help = "the size of each CPU's buffer, in pages or as 16M"},
    {"interval", .value = "T", .set = set_interval, FIELD(interval),
     .help = "write what is new every T, such as 2s"},
    {"keep", .value = "DATA", .set = option_text, FIELD(keep),
     .help = "also write a small perf.data, with the stacks already unwound"},
    {"max-size", .value = "SIZE", .set = set_size, FIELD(max_size),
     .help = "stop when that file is this large, or would be, as in 500M"},
    {0},
};

void live_settings_check(const struct live_settings *settings)
{
    if (settings->frequency && settings->period)
        fail(STATUS_MISUSE, "give -F or -c, not both");
    if (settings->all_cpus && settings->pids.count)
        fail(STATUS_MISUSE, "give -a or -p, not both");
    if (settings->all_cpus && settings->no_children)
        fail(STATUS_MISUSE, "-a records every process, so it does not go with --no-children");
    if (settings->keep && strcmp(settings->keep, "-") == 0)
        fail(STATUS_MISUSE, "--keep wants a file, not standard output");

    struct live_event event;
    live_event_parse(settings->event ? settings->event : DEFAULT_EVENT, &event);
    if (str_ends_with(event.name, STR("-clock")) && settings->period &&
        settings->period < MIN_CLOCK_PERIOD)
        fail(STATUS_MISUSE, "with a clock, -c is in ns, and at least %d", MIN_CLOCK_PERIOD);
    if (waiting_is_wanted(&settings->fold.sample.waiting) && !live_event_measures_time(&event))
        fail(STATUS_MISUSE, "--off-cpu and --wall weigh time, so -e wants a clock or cycles");
}

void live_settings_deinit(struct live_settings *settings)
{
    perfdata_settings_deinit(&settings->fold);
    array_deinit(&settings->pids);
}
