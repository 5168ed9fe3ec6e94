#include "collapse/perf/live/events.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "collapse/perf/live/tracefs.h"
#include "common/io/process.h"

/* The general registers and the program counter, by their numbers in asm/perf_regs.h. */
#if defined __x86_64__
#define USER_REGISTERS UINT64_C(0xff01ff)
#elif defined __aarch64__
#define USER_REGISTERS UINT64_C(0x1ffffffff)
#else
#define USER_REGISTERS 0 /* the unwinder knows no others, so frame pointers have to do */
#endif

#define SAMPLE_FIELDS                                                                              \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN)

int event_open(const struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    /* The kernel writes to attributes that it finds too large. */
    struct perf_event_attr copy = *attributes;
    return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Tries the event on ourselves, since capabilities and filters matter as well as the sysctl. */
static int try_event(const struct perf_event_attr *attributes)
{
    int fd = event_open(attributes, 0, -1);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

bool may_sample_kernel(void)
{
    return !try_event(&(struct perf_event_attr){PERF_TYPE_SOFTWARE, PERF_ATTR_SIZE_VER0,
                                                PERF_COUNT_SW_DUMMY, .disabled = true});
}

static bool is_forbidden(int error)
{
    return error == EACCES || error == EPERM || error == ENOSYS;
}

static void explain_refusal(int error, struct buffer *refusal)
{
    buffer_printf(refusal, "perf_event_open is refused (%s); ", strerror(error));
    if (error == ENOSYS)
        buffer_add(refusal, STR("this kernel or sandbox lacks it"));
    else if (error == EACCES && sysctl_read("perf_event_paranoid") > 2)
        buffer_add(refusal, STR(PERF_ADVICE_ON_PRIVILEGE));
    else
        buffer_add(refusal, STR("in a container, grant CAP_PERFMON or record from the host"));
}

/* What all of our events have in common, less what the kernel refuses. */
static int find_model(struct perf_event_attr *model, const struct live_settings *settings)
{
    *model = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof *model,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = SAMPLE_FIELDS,
        .disabled = true,
        .inherit = !settings->all_cpus,
        .enable_on_exec = live_records_command(settings),
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
    if (USER_REGISTERS && !settings->call_graph.is_by_frame_pointer) {
        model->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        model->sample_regs_user = USER_REGISTERS;
    }
    if (is_forbidden(try_event(model)))
        model->exclude_kernel = model->exclude_callchain_kernel = model->exclude_hv = true;
    int error = try_event(model);

    model->read_format = READ_FORMAT_LOST; /* Linux 6.0 */
    if (try_event(model))
        model->read_format = 0;
    return error;
}

static void set_rate(struct perf_event_attr *attributes, uint64_t frequency, uint64_t period)
{
    attributes->freq = frequency != 0;
    attributes->sample_period = frequency ? frequency : period;

    /* A software event that is asked for its period is sampled at every hit, whatever -c says. */
    if (frequency || period == 1)
        attributes->sample_type |= PERF_SAMPLE_PERIOD;
}

/* Returns NULL for a tracepoint that tracefs does not show. */
static struct kernel_event *add_event(event_list *events, const struct perf_event_attr *model,
                                      const char *text, struct tracing_data *formats)
{
    struct live_event named;
    live_event_parse(text, &named);
    struct kernel_event event = {*model};
    struct perf_event_attr *attributes = &event.attributes;
    if (named.type == PERF_TYPE_TRACEPOINT && !tracefs_find(formats, named.name, &named.config))
        return NULL;
    attributes->type = named.type;
    attributes->config = named.config;
    attributes->exclude_user = named.excludes_user;
    attributes->exclude_kernel |= named.excludes_kernel;
    attributes->exclude_callchain_kernel |= named.excludes_kernel;

    buffer_add(&event.name, named.name);
    if (attributes->exclude_kernel || attributes->exclude_user)
        buffer_add(&event.name, attributes->exclude_user ? STR(":k") : STR(":u"));
    array_push(events, event);
    return &array_last(events);
}

static uint64_t choose_frequency(const struct live_event *event, struct recording *recording)
{
    const struct live_settings *settings = recording->settings;
    bool is_thinned = event->type == PERF_TYPE_HARDWARE || live_event_measures_time(event);
    uint64_t wanted = settings->frequency;
    if (!wanted && !settings->period && is_thinned)
        wanted = DEFAULT_FREQUENCY;

    uint64_t limit = (uint64_t)sysctl_read("perf_event_max_sample_rate");
    if (!limit || wanted <= limit)
        return wanted;
    notes_remark(&recording->sink->notes,
                 "sampled at %" PRIu64 " Hz, which is kernel.perf_event_max_sample_rate", limit);
    return limit;
}

/* Whether the event would never be seen by a user who may not sample the kernel. */
static bool needs_kernel(const struct live_event *event)
{
    return event->excludes_user || event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                  event->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

static void add_sampled_event(event_list *events, const struct perf_event_attr *model,
                              struct recording *recording, struct tracing_data *formats)
{
    const struct live_settings *settings = recording->settings;
    const char *text = settings->event ? settings->event : DEFAULT_EVENT;
    struct live_event named;
    live_event_parse(text, &named);
    if (model->exclude_kernel && needs_kernel(&named))
        fail(STATUS_FAILED, "%s happens in the kernel, which you may not sample; %s", text,
             named.type == PERF_TYPE_TRACEPOINT ? "run as root" : PERF_ADVICE_ON_PRIVILEGE);

    struct kernel_event *event = add_event(events, model, text, formats);
    if (!event && tracefs_problem())
        fail(STATUS_FAILED, "cannot record %s: %s", text, tracefs_problem());
    if (!event)
        fail(STATUS_MISUSE, "there is no tracepoint %s; available_events in tracefs lists them",
             text);

    struct perf_event_attr *attributes = &event->attributes;
    set_rate(attributes, choose_frequency(&named, recording),
             settings->period ? settings->period : 1);
    attributes->exclude_idle =
        settings->all_cpus && named.type == PERF_TYPE_SOFTWARE && live_event_measures_time(&named);
    attributes->mmap = attributes->mmap2 = attributes->task = true;
    attributes->comm = attributes->comm_exec = true;
    attributes->context_switch = waiting_is_wanted(&settings->fold.sample.waiting);
    if (attributes->exclude_kernel && live_wants_cpu_time(settings)) { /* see supplement.h */
        attributes->context_switch = true;
        buffer_set(&event->name, named.name);
    }

    int error = try_event(attributes);
    if (error && named.type == PERF_TYPE_HARDWARE)
        fail(STATUS_FAILED, "this machine cannot sample %s (%s); cpu-clock works anywhere", text,
             strerror(error));
    if (error)
        fail(STATUS_FAILED, "cannot record %s: %s", text, strerror(error));
}

/* sched_switch's fields tell the ids by which sched_waking knows threads in a pid namespace. */
static bool add_waker_events(event_list *events, const struct perf_event_attr *model,
                             struct tracing_data *formats)
{
    struct perf_event_attr with_fields = *model;
    with_fields.sample_type |= PERF_SAMPLE_RAW;
    if (!model->exclude_kernel && add_event(events, &with_fields, "sched:sched_switch", formats) &&
        add_event(events, &with_fields, "sched:sched_waking", formats) &&
        !try_event(&array_last(events).attributes))
        return true;
    while (events->count > 1)
        buffer_deinit(&events->items[--events->count].name);
    return false;
}

static void add_scheduler_events(event_list *events, struct perf_event_attr model,
                                 struct recording *recording, struct tracing_data *formats)
{
    set_rate(&model, 0, 1);
    if (recording->settings->fold.sample.waiting.wakers) {
        if (add_waker_events(events, &model, formats))
            return;
        recording->stage.advice.waiting.wakings =
            tracefs_problem() ? tracefs_problem() : "tracing the scheduler needs root";
    }
    if (!model.exclude_kernel)
        add_event(events, &model, "context-switches", formats);
}

bool event_list_choose(event_list *events, struct recording *recording, struct buffer *refusal)
{
    struct perf_event_attr model;
    int error = find_model(&model, recording->settings);
    if (is_forbidden(error)) {
        explain_refusal(error, refusal);
        return false;
    }

    struct tracing_data formats = {0};
    add_sampled_event(events, &model, recording, &formats);
    if (waiting_is_wanted(&recording->settings->fold.sample.waiting))
        add_scheduler_events(events, model, recording, &formats);
    recording->metadata.tracing_data = tracing_data_finish(&formats, &recording->metadata.arena);
    return true;
}

void event_list_deinit(event_list *events)
{
    array_for_each(event, events)
        buffer_deinit(&event->name);
    array_deinit(events);
}
