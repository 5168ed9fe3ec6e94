#include "collapse/perf/stage/stage.h"

/* A thread has one cookie at a time, so samples with others pile up only if chains are lost. */
#define MAX_PASSED_OVER 256

/*
 * The kernel reports a loss while it writes the first record that fits again. That record has its
 * time already, and so it is sorted just ahead of the report.
 */
#define MAX_REPORT_DELAY_NS 500000

static const struct note_kind no_chain = {
    "sample", "put under " UNKNOWN_FRAME ", since the deferred user frames never came",
    "record with --call-graph=fp, not fp,defer"};

static const struct note_kind other_event = {
    "sample", "left out for being of an event that does not measure time on the CPU",
    "--event-filter=EVENT shares that time by another event"};

static const struct note_kind user_cycles = {
    "sample", "left out because cycles in user code do not tell how long the kernel ran",
    "record cpu-clock, or give --event-filter=cycles to share the kernel's time among them too"};

static const struct note_kind thinned = {
    "sample", "of the scheduler standing for several events, so some waits lack a stack or a waker",
    "give perf record -e context-switches/period=1/, and tracepoints with no -F or -c"};

void perf_stage_init(struct perf_stage *stage, const struct sample_settings *settings,
                     struct sink *sink, const struct perf_advice *advice)
{
    *stage = (struct perf_stage){
        .settings = settings,
        .sink = sink,
        .advice = *advice,
        .naming = {.settings = settings, .sink = sink},
        .events.settings = settings,
    };
    sink_keep_order(sink, settings->timeline);
    if (waiting_is_wanted(&settings->waiting))
        stage->waiting = waiting_create(&settings->waiting, &stage->advice.waiting, sink);
    perf_stage_add_sleepers(stage, buffer_str(&settings->sleepers));
}

static void forget_deferring_threads(struct perf_stage *stage)
{
    array_for_each(thread, &stage->deferring.values)
        array_deinit(&thread->held);
    memo_deinit(&stage->deferring);
}

void perf_stage_deinit(struct perf_stage *stage)
{
    if (stage->waiting)
        waiting_destroy(stage->waiting);
    reorder_deinit(&stage->reorder);
    perf_account_deinit(&stage->account);
    unnamed_deinit(&stage->unnamed);
    forget_deferring_threads(stage);
    array_deinit(&stage->kernel_frames);
    perf_events_deinit(&stage->events);
    array_deinit(&stage->roots);
    naming_deinit(&stage->naming);
}

void perf_stage_add_sleepers(struct perf_stage *stage, struct str text)
{
    if (text.len && stage->waiting && !stage->sleepers.extent.start)
        stage->sleepers = sleepers_read(text, &stage->naming, stage->waiting);
}

event_id perf_stage_event(struct perf_stage *stage, struct str name)
{
    bool has_displaced;
    event_id id = perf_events_find(&stage->events, name, &has_displaced);
    if (has_displaced) {
        sink_drop_samples(stage->sink);
        unnamed_deinit(&stage->unnamed);
    }
    return id;
}

static void add_to_sink(struct perf_stage *stage, const struct perf_sample *sample)
{
    weight_t weight = weight_of(stage->settings->counts_samples ? 1 : sample->period);
    perf_event_at(&stage->events, sample->event)->weight += weight;
    perf_account_add_time(&stage->account, sample->time);
    unnamed_count(&stage->unnamed, sample->leaf, weight);
    sink_add_sample(stage->sink,
                    &(struct sample){sample->stack, weight, sample->has_time ? AT_INSTANT : UNTIMED,
                                     sample->time});
}

/* Without its fields, sched_switch still gives the stack with which a task leaves. */
static void add_sched_facts(struct perf_stage *stage, const struct sched_facts *facts,
                            struct task_event *event)
{
    if (facts->are_known) {
        event->state = facts->state;
        event->kernel_tid = facts->kernel_tid;
        event->other = facts->other;
    } else {
        tally_add(&stage->unreadable, 1, event->at);
        event->kind = event->kind == TASK_SWITCH ? TASK_LEAVING : TASK_OTHER;
    }
}

static void add_to_waiting(struct perf_stage *stage, const struct perf_sample *sample)
{
    const struct perf_event *sampled = perf_event_at(&stage->events, sample->event);
    enum task_event_kind role = sampled->role;
    struct task_event event = {
        .kind = role,
        .is_user_only = role == TASK_SAMPLED && sampled->is_user_only,
        .time = sample->time > 0 ? sample->time : 0, /* the sums of perf --off-cpu have none */
        .task = sample->task,
        .stack = sample->stack,
        .at = sample->at,
    };
    if (role == TASK_SAMPLED || role == TASK_WAITED || role == TASK_FOUND_WAITING) {
        event.period = sample->period;
        event.length = sampled->is_clock || role == TASK_WAITED ? sample->period : sample->length;
    } else if (sampled->is_left_out) {
        bool is_user_cycles = sampled->is_user_only && event_is_cycles(&sampled->name);
        sink_note(stage->sink, is_user_cycles ? &user_cycles : &other_event);
    } else if (sampled->needs_stack && sample->period > 1) {
        sink_note(stage->sink, &thinned);
    }
    if (role == TASK_SAMPLED && sampled->needs_stack)
        unnamed_count(&stage->unnamed, sample->leaf, weight_of(sample->period));
    if (task_event_has_fields(role))
        add_sched_facts(stage, &sample->sched, &event);
    perf_stage_add_task_event(stage, &event);
}

/* Takes a sample whose stack is whole. */
static void weigh(struct perf_stage *stage, const struct perf_sample *sample)
{
    stage->sink->at = sample->at;
    if (stage->waiting)
        add_to_waiting(stage, sample);
    else if (perf_stage_needs_stack(stage, sample->event))
        add_to_sink(stage, sample);
}

/* Puts a sample's kernel frames on top of its deferred chain, and weighs it. */
static void join(struct perf_stage *stage, struct perf_sample sample,
                 const struct deferred_chain *chain)
{
    sink_stack_names(stage->sink, sample.stack, &stage->kernel_frames);
    if (!stage->kernel_frames.count)
        sample.leaf = chain->leaf;
    sample.stack = chain->stack;
    array_for_each(name, &stage->kernel_frames)
        sample.stack = sink_push(stage->sink, sample.stack, *name);
    weigh(stage, &sample);
}

static void give_up_on_chains(struct perf_stage *stage, struct deferring_thread *thread)
{
    struct sink *sink = stage->sink;
    array_for_each(sample, &thread->held) {
        stack_id unknown = sink_push(sink, sample->task.root, sink_name(sink, STR(UNKNOWN_FRAME)));
        join(stage, *sample, &(struct deferred_chain){.stack = unknown});
        sink_note(sink, &no_chain);
    }
    thread->held.count = 0;
}

static struct deferring_thread *find_deferring_thread(struct perf_stage *stage, uint32_t tid)
{
    bool is_new;
    return memo_get(&stage->deferring, KEY_OF(tid), &is_new);
}

static void defer(struct perf_stage *stage, const struct perf_sample *sample)
{
    stage->reorder.is_bypassed = false;
    struct deferring_thread *thread = find_deferring_thread(stage, sample->task.tid);
    if (sample->cookie == thread->latest.cookie)
        join(stage, *sample, &thread->latest);
    else
        array_push(&thread->held, *sample);
}

void perf_stage_add_sample(struct perf_stage *stage, const struct perf_sample *sample)
{
    struct perf_event *event = perf_event_at(&stage->events, sample->event);
    stage->sink->records++;
    stage->has_dates |= time_is_date(sample->time); /* perf record -k realtime */
    tally_add(&event->samples, 1, sample->at);
    if (sample->cookie && event->needs_stack) {
        defer(stage, sample);
    } else {
        event->bare_samples += sample->stack == sample->task.root;
        weigh(stage, sample);
    }
}

void perf_stage_add_chain(struct perf_stage *stage, const struct deferred_chain *chain)
{
    struct deferring_thread *thread = find_deferring_thread(stage, chain->tid);
    thread->latest = *chain;
    size_t kept = 0;
    array_for_each(sample, &thread->held) {
        if (sample->cookie == chain->cookie)
            join(stage, *sample, chain);
        else
            thread->held.items[kept++] = *sample;
    }
    thread->held.count = kept;
    if (kept > MAX_PASSED_OVER && chain->tid != NO_TID)
        give_up_on_chains(stage, thread);
}

uint64_t perf_stage_follow_buffer(struct perf_stage *stage, uint32_t buffer, int64_t time)
{
    if (!buffer)
        return 0;
    struct followed_buffer *known = &stage->buffers[buffer % FOLLOWED_BUFFERS];
    if (known->buffer != buffer)
        *known = (struct followed_buffer){buffer, time, time};
    if (time < known->latest)
        return 0;
    int64_t start = time - known->latest < MAX_REPORT_DELAY_NS ? known->previous : known->latest;
    *known = (struct followed_buffer){buffer, known->latest, time};
    return start ? (uint64_t)(time - start) : 0;
}

void perf_stage_end_file(struct perf_stage *stage)
{
    struct location end = stage->sink->at;
    array_for_each(thread, &stage->deferring.values)
        give_up_on_chains(stage, thread);
    forget_deferring_threads(stage);
    stage->sink->at = end;
    if (stage->waiting && !stage->account.is_of_some_times)
        stage->account.times =
            stage->sleepers.extent.end ? stage->sleepers.extent : stage->reorder.extent;
    perf_account_end_file(&stage->account);
    if (!stage->waiting)
        return;

    sleepers_check_times(&stage->sleepers, stage->reorder.extent, stage->sink);
    stage->sleepers = (struct sleepers){0};
    memset(stage->buffers, 0, sizeof stage->buffers);
    reorder_flush(&stage->reorder, stage->waiting);
    waiting_end_file(stage->waiting);
}

/* Any -F makes perf 6.1 forget that a tracepoint has call chains. */
static void note_missing_chains(struct perf_stage *stage)
{
    array_for_each(event, &stage->events.by_name.values) {
        if (event->needs_stack && event->bare_samples == event->samples.count &&
            event_is_tracepoint(&event->name))
            notes_remark(&stage->sink->notes, "no sample of %.*s has a call chain; %s",
                         STR_ARG(event->name.whole), stage->advice.chains);
    }
}

static void set_unit(struct perf_stage *stage)
{
    const struct perf_event *event = perf_event_at(&stage->events, stage->events.leader);
    struct str unit = event->is_clock ? STR("ns") : event->name.counter;
    sink_set_unit(stage->sink, stage->settings->counts_samples ? STR("samples") : unit);
}

static void describe_profile(struct perf_stage *stage)
{
    sink_set_clock(stage->sink, stage->has_dates ? CALENDAR_CLOCK : UPTIME_CLOCK);
    if (stage->events.best_fit)
        set_unit(stage);
    perf_account_state(&stage->account, &stage->events, stage->sink);
}

void perf_stage_settle(struct perf_stage *stage)
{
    if (stage->waiting) {
        reorder_flush(&stage->reorder, stage->waiting);
        waiting_settle(stage->waiting);
    }
    describe_profile(stage);
}

void perf_stage_finish(struct perf_stage *stage)
{
    struct sink *sink = stage->sink;
    struct note_kind unreadable = {
        "sample", "of the scheduler left out for having no fields that can be read",
        stage->advice.fields};
    notes_add_tally(&sink->notes, &unreadable, stage->unreadable);
    describe_profile(stage);
    if (!stage->waiting)
        perf_events_note_choice(&stage->events, &sink->notes);
    unnamed_add_note(&stage->unnamed, sink);
    if (!stage->waiting && stage->advice.chains)
        note_missing_chains(stage);
}
