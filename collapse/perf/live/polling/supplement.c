#include "collapse/perf/live/polling/supplement.h"

#include "collapse/perf/live/polling/waits.h"
#include "collapse/perf/live/shortfall.h"

/* So much time in the kernel waits for a stack, since a thread is stopped only once it has some. */
#define MAX_UNCLAIMED (NS_PER_SECOND / 16)

void supplement_init(struct supplement *supplement, struct recording *recording,
                     const struct command *command)
{
    const struct live_settings *settings = recording->settings;
    struct perf_event_attr clock = recording->metadata.events.items[0].attributes;
    bool counts_kernel_time = clock.exclude_kernel && live_wants_cpu_time(settings);
    *supplement = (struct supplement){
        .recording = recording,
        .plan = {settings, live_records_command(settings) ? (uint32_t)command->pid : 0,
                 .may_stop = counts_kernel_time && live_may_stop(settings),
                 NS_PER_SECOND / POLL_FREQUENCY, waits_add_event(recording)},
        .counts_kernel_time = counts_kernel_time,
        .clock_period = (int64_t)clock_period(&clock),
    };
    const struct poll_plan *plan = &supplement->plan;
    supplement->needs_poller = clock.exclude_kernel && !settings->all_cpus &&
                               (plan->may_stop || plan->wait_event != NO_EVENT);
    if (supplement->needs_poller && plan->command)
        supplement->poller = poller_start(plan);
    if (counts_kernel_time)
        facts_add(&recording->stage.account.given.missing, STR("kernel frames"), 0);
}

void supplement_begin(struct supplement *supplement, const target_list *threads, int64_t start)
{
    supplement->start = (uint64_t)start;
    if (supplement->needs_poller)
        supplement->poller = poller_start(&supplement->plan);
    else if (supplement->plan.wait_event != NO_EVENT)
        waits_describe_sleepers(supplement->recording, supplement->plan.wait_event, threads, start);
}

static void run_until(struct thread_time *thread, uint64_t time)
{
    if (thread->is_running && time > thread->last_ran) {
        thread->unsampled += (int64_t)(time - thread->last_ran);
        thread->last_ran = time;
    }
}

/* A thread whose first record shows it on a CPU has been there since the start. */
static struct thread_time *find_thread(struct supplement *supplement, const struct record *record)
{
    bool is_new;
    struct thread_time *thread = memo_get(&supplement->threads, KEY_OF(record->tid), &is_new);
    thread->pid = record->pid;
    thread->tid = record->tid;
    if (is_new) {
        thread->is_running = record->kind != SWITCH_RECORD || record->change.is_out;
        thread->last_ran = supplement->start ? supplement->start : record->time;
    }
    run_until(thread, record->time);
    return thread;
}

/* It bears the time at which the thread last ran, or it would seem to interrupt a wait. */
static void push_sample(struct supplement *supplement, struct thread_time *thread,
                        struct sample_record sample)
{
    thread->unsampled -= (int64_t)sample.period;
    thread->has_samples = true;
    supplement->sampled += sample.period;
    struct record record = {SAMPLE_RECORD, thread->last_ran, thread->pid, thread->tid,
                            .sample = sample};
    recording_push(supplement->recording, &record);
}

/* Less than a period may just be user code that is still to be sampled. */
static void give_up_on_stack(struct supplement *supplement, struct thread_time *thread,
                             int64_t kept)
{
    if (thread->unsampled - kept < supplement->clock_period)
        return;
    struct sample_record sample = sample_without_stack((uint64_t)(thread->unsampled - kept));
    sample_mark_in_kernel(&sample);
    supplement->stackless += sample.period;
    push_sample(supplement, thread, sample);
}

/*
 * A build may consist of processes that end before their first sample. Their time is pooled, and
 * whichever completes a period gets a sample.
 */
static void close_thread(struct supplement *supplement, struct thread_time *thread)
{
    give_up_on_stack(supplement, thread, 0);
    if (!thread->has_samples && thread->unsampled > 0) {
        uint64_t period = (uint64_t)supplement->clock_period;
        uint64_t pooled = supplement->too_brief % period + (uint64_t)thread->unsampled;
        supplement->too_brief += (uint64_t)thread->unsampled;
        if (pooled >= period)
            push_sample(supplement, thread, sample_of_unsampled_time(period));
    }
    thread->unsampled = 0;
    thread->has_samples = false;
}

/* A stop that lands in a call may claim a little more than its tick, to make up for chance. */
static void claim(struct supplement *supplement, const struct record *record)
{
    struct thread_time *thread = memo_find(&supplement->threads, KEY_OF(record->tid));
    if (!thread)
        return;
    run_until(thread, record->time);
    struct sample_record sample = record->sample;
    sample.period += sample.period / 2;
    if (thread->unsampled < (int64_t)sample.period)
        sample.period = (uint64_t)thread->unsampled;
    if (thread->unsampled > 0)
        push_sample(supplement, thread, sample);
}

static void expect_stop(struct supplement *supplement, const struct record *record)
{
    struct thread_time *thread = memo_find(&supplement->threads, KEY_OF(record->tid));
    if (thread)
        thread->is_about_to_stop = true;
}

/* The kernel reports our own stop as a sleep, but the thread was ready to run. */
static void push_switch(struct supplement *supplement, struct record record)
{
    struct thread_time *thread = memo_find(&supplement->threads, KEY_OF(record.tid));
    if (thread && thread->is_about_to_stop && record.change.is_out && !record.change.is_preempted) {
        record.change.is_preempted = true;
        thread->is_about_to_stop = false;
    }
    recording_push(supplement->recording, &record);
}

void supplement_catch_up(struct supplement *supplement, int64_t time)
{
    const struct record *record;
    while (supplement->poller && (record = poller_next(supplement->poller, time))) {
        if (record->kind == SWITCH_RECORD)
            expect_stop(supplement, record);
        else if (record->sample.event == supplement->plan.wait_event)
            recording_push(supplement->recording, record);
        else
            claim(supplement, record);
    }
}

static void count_time(struct supplement *supplement, const struct record *record)
{
    if (record->kind == LOSS_RECORD) { /* of samples too, perhaps, so nothing is certain */
        array_for_each(thread, &supplement->threads.values)
            *thread = (struct thread_time){thread->pid, thread->tid};
        return;
    }
    if (record->kind == FORK_RECORD || (record->kind == COMM_RECORD && !record->comm.is_exec))
        return; /* these name another thread than the one that runs */
    struct thread_time *thread = find_thread(supplement, record);
    bool leaves =
        record->kind == EXIT_RECORD || (record->kind == SWITCH_RECORD && record->change.is_out);
    if (record->kind == SAMPLE_RECORD) {
        thread->unsampled -= (int64_t)record->sample.period;
        thread->has_samples = true;
        supplement->sampled += record->sample.period;
    }
    if (record->kind == EXIT_RECORD)
        close_thread(supplement, thread);
    else if (thread->is_running)
        give_up_on_stack(supplement, thread, supplement->plan.may_stop ? MAX_UNCLAIMED : 0);
    thread->is_running = !leaves;
    thread->last_ran = record->time;
}

void supplement_push(struct supplement *supplement, const struct record *record)
{
    supplement_catch_up(supplement, (int64_t)record->time);
    if (supplement->counts_kernel_time)
        count_time(supplement, record);
    if (record->kind != SWITCH_RECORD)
        recording_push(supplement->recording, record);
    else if (supplement->plan.wait_event != NO_EVENT)
        push_switch(supplement, *record);
}

static void note_kernel_time(const struct supplement *supplement)
{
    if (supplement->stackless <= supplement->sampled / NOTED_PARTS ||
        supplement->stackless < MAX_UNCLAIMED)
        return;
    notes_remark(&supplement->recording->sink->notes,
                 "%.0f%% of the running time was in the kernel and has no stack, since you may not "
                 "sample the kernel; %s" PERF_ADVICE_ON_PRIVILEGE,
                 100.0 * (double)supplement->stackless / (double)supplement->sampled,
                 supplement->plan.may_stop ? "" : "--ptrace finds the stacks of system calls, or ");
}

void supplement_finish(struct supplement *supplement, int64_t end)
{
    if (supplement->poller) {
        poller_end(supplement->poller);
        supplement_catch_up(supplement, end);
        while (poller_next(supplement->poller, INT64_MAX))
            continue;
        poller_destroy(supplement->poller, supplement->recording->sink);
    }
    array_for_each(thread, &supplement->threads.values) {
        run_until(thread, (uint64_t)end);
        give_up_on_stack(supplement, thread, 0);
    }
    note_kernel_time(supplement);
    uint64_t period = (uint64_t)supplement->clock_period;
    uint64_t added = supplement->too_brief ? supplement->too_brief / period * period : 0;
    shortfall_add_note(&(struct shortfall){supplement->recording, .period = period,
                                           supplement->sampled - added, added});
    memo_deinit(&supplement->threads);
}
