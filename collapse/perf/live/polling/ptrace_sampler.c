/* The sampler for where perf_event_open() is forbidden: the poller alone. */
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collapse/perf/live/polling/denial.h"
#include "collapse/perf/live/polling/poller.h"
#include "collapse/perf/live/polling/task.h"
#include "collapse/perf/live/polling/waits.h"
#include "collapse/perf/live/sampler.h"
#include "collapse/perf/live/shortfall.h"
#include "collapse/perf/live/targets.h"
#include "common/io/source.h"

#define MIN_PERIOD 100000

struct ptrace_sampler {
    struct recording *recording;
    struct poller *poller;
    struct shortfall shortfall;
    uint64_t time_at_start; /* of the targets */
};

/* Adds to what the first sampler has said. False if nothing stands in the way. */
static bool explain_refusal(const struct live_settings *settings, const struct command *command,
                            struct buffer *refusal)
{
    struct buffer cause = {0};
    struct task_counters counters;
    if (settings->all_cpus || !live_wants_cpu_time(settings))
        buffer_add(&cause, STR("it samples only the time of a COMMAND or of -p"));
    else if (!task_read_counters((uint32_t)getpid(), &counters))
        buffer_add(&cause, STR("there is no /proc/PID/schedstat"));
    else if (live_records_command(settings))
        denial_explain((uint32_t)command->pid, true, &cause);
    array_for_each(pid, &settings->pids) {
        if (!cause.len)
            denial_explain(*pid, true, &cause);
    }

    bool is_refused = cause.len || !live_may_stop(settings);
    if (cause.len)
        buffer_printf(refusal, ". ptrace cannot stand in, since %s", buffer_cstr(&cause));
    else if (is_refused)
        buffer_printf(refusal, ". Or add --ptrace, which stops each running thread for a moment%s",
                      STOPS_ARE_HARMLESS ? "" : ", and may make a call fail with EINTR");
    buffer_deinit(&cause);
    return is_refused;
}

static int64_t choose_period(const struct live_settings *settings)
{
    uint64_t frequency = settings->frequency ? settings->frequency : POLL_FREQUENCY;
    uint64_t period = settings->period ? settings->period : NS_PER_SECOND / frequency;
    return period < MIN_PERIOD ? MIN_PERIOD : period > INT32_MAX ? INT32_MAX : (int64_t)period;
}

static uint64_t nanoseconds_in(struct timeval time)
{
    return (uint64_t)(time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000);
}

/* The targets' CPU time. It includes the processes that have come and gone between two surveys. */
static uint64_t read_time_of_targets(const struct live_settings *settings)
{
    if (live_records_command(settings)) {
        struct rusage usage;
        getrusage(RUSAGE_CHILDREN, &usage);
        return nanoseconds_in(usage.ru_utime) + nanoseconds_in(usage.ru_stime);
    }
    target_list threads = {0};
    targets_list(settings, &threads);
    uint64_t time = 0;
    array_for_each(thread, &threads) {
        if (thread->tid == thread->pid)
            time += task_read_process_time(thread->pid, !settings->no_children);
    }
    array_deinit(&threads);
    return time;
}

static void *start(struct recording *recording, struct command *command, struct buffer *refusal)
{
    const struct live_settings *settings = recording->settings;
    if (explain_refusal(settings, command, refusal))
        return NULL;

    struct poll_plan plan = {settings, live_records_command(settings) ? (uint32_t)command->pid : 0,
                             .is_alone = true, .may_stop = true, choose_period(settings)};
    struct perf_event_attr clock = polled_event(PERF_COUNT_SW_CPU_CLOCK, (uint64_t)plan.period);
    clock.context_switch = waiting_is_wanted(&settings->fold.sample.waiting);
    recording_add_event(recording, &clock, STR("cpu-clock"), STR(""));
    plan.wait_event = waits_add_event(recording);
    recording->stage.advice.waiting.wakings = "tracing the scheduler needs root";
    recording_mark_time(recording, nanoseconds_now(CLOCK_MONOTONIC));

    notes_remark(&recording->sink->notes,
                 "sampled through ptrace at %" PRId64 " Hz, with no kernel frames, since %s",
                 NS_PER_SECOND / plan.period, buffer_cstr(refusal));
    facts_add(&recording->stage.account.given.missing, STR("kernel frames"), 0);

    struct ptrace_sampler *sampler = memory_new(1, sizeof *sampler);
    uint32_t first = settings->pids.count ? settings->pids.items[0] : plan.command;
    *sampler =
        (struct ptrace_sampler){recording, .shortfall = {recording, first, (uint64_t)plan.period},
                                read_time_of_targets(settings)};
    sampler->poller = poller_start(&plan);
    return sampler;
}

static void push_until(struct ptrace_sampler *sampler, int64_t until)
{
    for (const struct record *record; (record = poller_next(sampler->poller, until));) {
        if (record->kind == SAMPLE_RECORD && record->sample.event == 0)
            sampler->shortfall.sampled += record->sample.period;
        recording_push(sampler->recording, record);
    }
}

static bool poll_tasks(void *state)
{
    struct ptrace_sampler *sampler = state;
    int64_t time = nanoseconds_now(CLOCK_MONOTONIC);
    push_until(sampler, time);
    recording_mark_time(sampler->recording, time);
    return live_records_command(sampler->recording->settings) ||
           poller_has_targets(sampler->poller);
}

static void add_unseen_time(struct ptrace_sampler *sampler, uint64_t time_at_end)
{
    uint64_t used = time_at_end > sampler->time_at_start ? time_at_end - sampler->time_at_start : 0;
    shortfall_make_up(&sampler->shortfall, used, used);
    shortfall_add_note(&sampler->shortfall);
}

static void stop(void *state)
{
    struct ptrace_sampler *sampler = state;
    const struct live_settings *settings = sampler->recording->settings;
    recording_mark_time(sampler->recording, nanoseconds_now(CLOCK_MONOTONIC));
    uint64_t time_at_end = read_time_of_targets(settings);
    poller_end(sampler->poller);
    push_until(sampler, INT64_MAX);
    /* Under --no-children, COMMAND's time cannot be told from that of its children. */
    bool is_known = !settings->no_children || !live_records_command(settings);
    if (is_known && !waiting_is_wanted(&settings->fold.sample.waiting))
        add_unseen_time(sampler, time_at_end);
    poller_destroy(sampler->poller, sampler->recording->sink);
    free(sampler);
}

const struct sampler ptrace_sampler = {start, poll_tasks, stop};
