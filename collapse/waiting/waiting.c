#include "collapse/waiting/waiting.h"

#include "collapse/waiting/threads.h"

/* A switch record follows its sched_switch within this many events of other CPUs, or never. */
#define MAX_HELD_EVENTS 16384

/* Unsampled running time under either of these limits may be chance, and gets no note. */
#define MIN_KERNEL_NS 50000000
#define MIN_KERNEL_PERCENT 10

/* What tells when threads come and go. If a file has several, the last in this list is used. */
enum switch_source {
    SOURCE_NONE,
    SOURCE_MEASURED, /* perf record --off-cpu */
    SOURCE_TRACEPOINT,
    SOURCE_RECORDS,
};

/* What lasts for one file. */
struct recording_state {
    struct threads threads;
    enum switch_source source;
    ARRAY(struct task_event) held; /* from the first sched_switch until the source is known */

    /* In a pid namespace, perf's ids are not those in the fields of tracepoints. */
    MEMO(uint32_t) own_tids; /* by the id in the fields */

    bool has_events;
    bool has_wait_stacks;
    bool has_wakings;
    bool has_idle_switches;
    bool has_samples_of_no_length;
};

struct waiting {
    const struct waiting_settings *settings;
    const struct waiting_advice *advice;
    struct sink *sink;
    struct recording_state file;
};

static void start_file(struct waiting *waiting)
{
    waiting->file = (struct recording_state){0};
    threads_init(&waiting->file.threads, waiting->sink, waiting->settings->wall);
}

static void forget_file(struct waiting *waiting)
{
    threads_deinit(&waiting->file.threads);
    array_deinit(&waiting->file.held);
    memo_deinit(&waiting->file.own_tids);
}

struct waiting *waiting_create(const struct waiting_settings *settings,
                               const struct waiting_advice *advice, struct sink *sink)
{
    struct waiting *waiting = memory_new(1, sizeof *waiting);
    *waiting = (struct waiting){settings, advice, sink};
    sink_merge_units(sink, &(struct units){.weight = "ns", .is_stated = true});
    start_file(waiting);
    return waiting;
}

void waiting_destroy(struct waiting *waiting)
{
    forget_file(waiting);
    free(waiting);
}

void waiting_expect_lifetimes(struct waiting *waiting)
{
    waiting->file.threads.knows_lifetimes = true;
}

void waiting_limit_times(struct waiting *waiting, const struct time_list *times)
{
    waiting->file.threads.waits.times = *times;
}

static void learn_own_tid(struct recording_state *file, const struct task_event *event)
{
    bool is_new;
    *memo_get(&file->own_tids, KEY_OF(event->kernel_tid), &is_new) = event->task.tid;
}

static void take_waking(struct recording_state *file, const struct task_event *event)
{
    struct task_event own = *event;
    if (file->own_tids.values.count) {
        const uint32_t *tid = memo_find(&file->own_tids, KEY_OF(event->other.tid));
        own.other.tid = tid ? *tid : NO_TID;
    }
    threads_take(&file->threads, &own);
}

/*
 * sched_switch stands for three events: one task is leaving, it is out, and the next is in. Beside
 * switch records only the first counts, since the next task may not be a recorded one.
 */
static void take_switch(struct recording_state *file, const struct task_event *event)
{
    struct task_event part = *event;
    if (event->kernel_tid && event->task.tid == NO_TID)
        part.task = (struct task_ref){event->kernel_tid};
    else if (event->kernel_tid && event->kernel_tid != event->task.tid)
        learn_own_tid(file, event);
    part.kind = TASK_LEAVING;
    part.knows_state = true;
    threads_take(&file->threads, &part);
    if (file->source == SOURCE_RECORDS)
        return;

    file->has_idle_switches |= event->task.tid == IDLE_TID;
    part.kind = TASK_SWITCH_OUT;
    threads_take(&file->threads, &part);
    part = (struct task_event){TASK_SWITCH_IN, .time = event->time, .task = event->other,
                               .at = event->at, .is_named_by_other = true};
    threads_take(&file->threads, &part);
}

/* perf record --off-cpu writes a wait when it ends, and the sums of short waits with no time. */
static void take_measured_wait(struct recording_state *file, const struct task_event *event)
{
    if (file->source > SOURCE_MEASURED)
        return;
    file->source = SOURCE_MEASURED;
    struct wait wait = {.state = TASK_BLOCKED, .stack = event->stack};
    if (event->length < (uint64_t)event->time)
        wait.start = event->time - (int64_t)event->length;
    waits_add(&file->threads.waits, event->task.root, &wait, event->length);
    spans_release(&file->threads.waits.spans); /* it is whole, whatever else is lost */
}

static void weigh(struct waiting *waiting, const struct task_event *event)
{
    struct recording_state *file = &waiting->file;
    if (event->kind == TASK_SWITCH)
        take_switch(file, event);
    else if (event->kind == TASK_WAKING)
        take_waking(file, event);
    else if (event->kind == TASK_WAITED)
        take_measured_wait(file, event);
    else
        threads_take(&file->threads, event);
}

static void settle_source(struct waiting *waiting, enum switch_source source)
{
    waiting->file.source = source;
    array_for_each(event, &waiting->file.held)
        weigh(waiting, event);
    array_deinit(&waiting->file.held);
}

void waiting_expect_switch_records(struct waiting *waiting)
{
    settle_source(waiting, SOURCE_RECORDS);
}

void waiting_take(struct waiting *waiting, const struct task_event *event)
{
    struct recording_state *file = &waiting->file;
    enum task_event_kind kind = event->kind;
    file->has_events = true;
    file->has_wait_stacks |=
        (kind == TASK_LEAVING || kind == TASK_SWITCH || kind == TASK_FOUND_WAITING) &&
        event->stack != EMPTY_STACK && event->stack != event->task.root;
    file->has_wakings |= kind == TASK_WAKING;
    file->has_samples_of_no_length |= kind == TASK_SAMPLED && !event->length;
    file->threads.knows_lifetimes |= kind == TASK_FORK || kind == TASK_EXIT;

    if (file->source != SOURCE_RECORDS && (kind == TASK_SWITCH_IN || kind == TASK_SWITCH_OUT))
        settle_source(waiting, SOURCE_RECORDS);
    else if (file->held.count == MAX_HELD_EVENTS)
        settle_source(waiting, SOURCE_TRACEPOINT);

    if (file->held.count || (kind == TASK_SWITCH && file->source < SOURCE_TRACEPOINT))
        array_push(&file->held, *event);
    else
        weigh(waiting, event);
}

static void note_gaps(struct waiting *waiting)
{
    const struct waiting_advice *advice = waiting->advice;
    const struct threads *threads = &waiting->file.threads;
    struct notes *notes = &waiting->sink->notes;

    struct note_kind unpaired = {"interval", "left out because a switch has no partner",
                                 threads->losses ? advice->losses : NULL};
    struct note_kind broken = {"wait", "left out because records were lost meanwhile",
                               advice->losses};
    struct note_kind doubtful = {
        "thread", "counted only from the first switch, since no record tells when threads began",
        advice->forks};
    struct note_kind unfollowed = {
        "new thread", "left out because none is seen to run, as where children are not recorded",
        NULL};
    notes_add_tally(notes, &unfollowed, threads->unfollowed);
    notes_add_tally(notes, &unpaired, threads->unpaired);
    notes_add_tally(notes, &broken, threads->broken_waits);
    notes_add_tally(notes, &doubtful, threads->doubtful_waits);
    if (threads->paired_count && !waiting->file.has_wait_stacks && advice->stacks)
        notes_remark(notes, "no switch has a stack, so waits count under " UNKNOWN_FRAME "; %s",
                     advice->stacks);
    if (threads->list.count && threads->start == threads->end)
        notes_remark(notes, "nothing ran, so the recording does not tell how long it took; "
                            "perf-to-svg --wall -p PID measures that");
}

static void note_kernel_time(struct waiting *waiting)
{
    const struct shares *shares = &waiting->file.threads.shares;
    if (shares->kernel_length < MIN_KERNEL_NS ||
        100 * shares->kernel_length < MIN_KERNEL_PERCENT * shares->shared_length)
        return;
    notes_remark(&waiting->sink->notes,
                 "about %.0f%% of the running time was in the kernel, which was not sampled, so it "
                 "counts under " KERNEL_FRAME "; collapse-live finds the stacks that entered it",
                 100.0 * (double)shares->kernel_length / (double)shares->shared_length);
}

/* Recorded for some tasks alone, sched_switch shows them leave, and seldom come back. */
static bool has_half_of_each_switch(const struct recording_state *file)
{
    const struct threads *threads = &file->threads;
    return file->source == SOURCE_TRACEPOINT && !file->has_idle_switches &&
           threads->unpaired.count > threads->paired_count + 1;
}

static void refuse(struct waiting *waiting, const char *cause)
{
    waiting->sink->at.line = 0;
    sink_fail(waiting->sink, STATUS_MISUSE, "%s; %s", cause, waiting->advice->switches);
}

static void finish_file(struct waiting *waiting)
{
    struct recording_state *file = &waiting->file;
    if (file->source == SOURCE_NONE) {
        refuse(waiting, "there are no switches, so no wait can be measured");
    } else if (has_half_of_each_switch(file)) {
        refuse(waiting, "sched_switch was not recorded for the whole system, so waits have no end");
    } else if (file->source != SOURCE_MEASURED) {
        threads_finish(&file->threads);
        note_kernel_time(waiting);
        note_gaps(waiting);
    } else if (waiting->settings->wall && file->has_samples_of_no_length) {
        refuse(waiting, "with no switches, only a clock or a known frequency gives samples a time");
    } else {
        threads_finish_by_samples(&file->threads);
    }

    const char *advice = waiting->advice->wakings;
    if (waiting->settings->wakers && !file->has_wakings)
        notes_remark(&waiting->sink->notes, "no thread is seen to wake another%s%s",
                     advice ? "; " : "", advice ? advice : "");
}

void waiting_settle(struct waiting *waiting)
{
    threads_settle(&waiting->file.threads);
}

void waiting_end_file(struct waiting *waiting)
{
    if (waiting->file.held.count)
        settle_source(waiting, SOURCE_TRACEPOINT);
    if (waiting->file.has_events)
        finish_file(waiting);
    forget_file(waiting);
    start_file(waiting);
}
