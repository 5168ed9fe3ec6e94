/*
 * The stage that all of perf's sources feed. It knows no file and no text. A source pushes samples,
 * deferred chains and task events into it in the order of the recording, and every sample takes
 * the same route:
 *
 *     perf_stage_add_sample() -> its deferred chain, if it has one -> the sink
 *                                or, under --off-cpu and --wall:   -> the waiting stage -> the sink
 *
 * A sample's weight reaches the sink at once, so the sink is a true profile at any moment. Under
 * --off-cpu and --wall, it is one only after perf_stage_settle() or perf_stage_end_file().
 */
#pragma once

#include "collapse/perf/stage/account.h"
#include "collapse/perf/stage/sleepers.h"
#include "collapse/waiting/reorder.h"

/* How to get what the input lacks, in the words of the source's own tools. */
struct perf_advice {
    struct waiting_advice waiting;
    const char *fields; /* for the scheduler's tracepoints; may be NULL */
    const char *chains; /* for tracepoints with no call chains; if NULL, those get no note */
    const struct note_kind *lost; /* the note on samples that the recorder lost */
};

#define PERF_RECORD_FOR_WAITS                                                                      \
    "perf record -e cpu-clock/freq=997/ -e context-switches/period=1/ --switch-events -g"
#define PERF_ADVICE_ON_PRIVILEGE                                                                   \
    "record as root, or have root run: sysctl kernel.perf_event_paranoid=1"
#define PERF_ADVICE_ON_STACKS                                                                      \
    "give perf record -g -e context-switches/period=1/, as root or with "                          \
    "kernel.perf_event_paranoid=1"
#define PERF_ADVICE_ON_WAKINGS "add -e sched:sched_waking to perf record"
#define PERF_ADVICE_ON_LOSSES "record with a larger --mmap-pages"

struct deferring_thread {
    ARRAY(struct perf_sample) held; /* until their chains come */
    struct deferred_chain latest;   /* a sample that follows it may have its cookie too */
};

/* The times of a buffer's last two records. */
struct followed_buffer {
    uint32_t buffer;
    int64_t previous;
    int64_t latest;
};

#define FOLLOWED_BUFFERS 1024

struct perf_stage {
    const struct sample_settings *settings;
    struct sink *sink;
    struct perf_advice advice; /* a source may change it as it learns what was recorded */

    struct naming naming;
    ARRAY(stack_id) roots; /* by the name of a task */
    struct perf_events events;
    MEMO(struct deferring_thread) deferring; /* by tid */
    name_list kernel_frames;
    struct unnamed unnamed;
    struct perf_account account;
    bool has_dates;

    struct waiting *waiting; /* NULL without --off-cpu and --wall */
    struct reorder reorder;
    struct followed_buffer buffers[FOLLOWED_BUFFERS]; /* by the low bits of their numbers */
    struct sleepers sleepers;
    struct tally unreadable;
};

/* The settings and the sink must outlive the stage, which must not move. */
void perf_stage_init(struct perf_stage *stage, const struct sample_settings *settings,
                     struct sink *sink, const struct perf_advice *advice);
void perf_stage_deinit(struct perf_stage *stage);

/* Before a recording's first record: takes its sleepers, unless --sleepers has given them. */
void perf_stage_add_sleepers(struct perf_stage *stage, struct str text);

/* The event of a sample that is about to be added. `name` is as perf prints it, or empty. */
event_id perf_stage_event(struct perf_stage *stage, struct str name);

/* If this is false, a source need not find the stacks of the event's samples. */
static inline bool perf_stage_needs_stack(const struct perf_stage *stage, event_id event)
{
    return perf_event_at(&stage->events, event)->needs_stack;
}

/* The root of the stacks of a task that naming_task() has named. NO_NAME gives EMPTY_STACK. */
static inline stack_id perf_stage_root(struct perf_stage *stage, name_id task)
{
    if (task == NO_NAME)
        return EMPTY_STACK;
    array_extend(&stage->roots, task + 1);
    stack_id *root = &stage->roots.items[task];
    if (*root == EMPTY_STACK)
        *root = sink_push(stage->sink, EMPTY_STACK, task);
    return *root;
}

void perf_stage_add_sample(struct perf_stage *stage, const struct perf_sample *sample);
void perf_stage_add_chain(struct perf_stage *stage, const struct deferred_chain *chain);

/*
 * A buffer reports an overflow only once it has room again, and records may be missing from its
 * previous one on. So under --off-cpu and --wall, a source tells the buffer of each record, by any
 * number but 0. This returns for how many ns that buffer has been silent, or 0 if that is unknown.
 */
uint64_t perf_stage_follow_buffer(struct perf_stage *stage, uint32_t buffer, int64_t time);

/* A switch, a fork, an exit or a loss. Only for a stage that weighs waits. */
static inline void perf_stage_add_task_event(struct perf_stage *stage,
                                             const struct task_event *event)
{
    reorder_take(&stage->reorder, event, stage->waiting);
}

/* Makes the sink a whole profile of the time so far, with its unit and its account. */
void perf_stage_settle(struct perf_stage *stage);

/* Weighs all that is still open. The next sample belongs to another recording. */
void perf_stage_end_file(struct perf_stage *stage);

/* After the last file: adds the notes on the whole run. */
void perf_stage_finish(struct perf_stage *stage);

/* Whether a thread that perf listed at the start is its own child, which is not yet recorded. */
static inline bool is_unstarted_command(struct str comm)
{
    return str_equal(comm, STR("perf-exec"));
}
