/*
 * Threads that have run lately are looked at in each tick. All others, and any new thread or child,
 * are found by a survey, which is as frequent as its cost allows.
 */
#include "collapse/perf/live/polling/poller.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collapse/perf/live/polling/guard.h"
#include "collapse/perf/live/polling/look.h"
#include "collapse/perf/live/targets.h"
#include "common/base/queue.h"
#include "common/io/process.h"
#include "common/io/source.h"

#define BATCH_LENGTH (NS_PER_SECOND / 100)
#define BATCHES 512

#define SHORTEST_SLICE 100000

/* Enough to notice that a thread begins to spend time in the kernel. */
#define IDLE_TICK (NS_PER_SECOND / 40)

#define LATELY (NS_PER_SECOND / 4)

/* Surveys take one part in so many of a core, at most. So do ticks. */
#define SURVEY_PARTS 25
#define TICK_PARTS 3

/* How long a transfer that we have cut short may hold up the end of the recording. */
#define PATIENCE NS_PER_SECOND

struct poller {
    struct poll_batch batches[BATCHES];
    struct queue *queue;
    atomic_size_t waiting_batches;
    atomic_bool is_ending;

    /* The caller's own. */
    struct poll_batch *taken;
    size_t next_record;
    bool is_drained;

    /* The polling thread's own. */
    struct looker looker;
    ARRAY(struct polled_process *) processes;
    pid_list ids;
    int64_t next_tick;
    int64_t next_survey;
    bool has_ended;
};

static int64_t now(void)
{
    return nanoseconds_now(CLOCK_MONOTONIC);
}

static sigset_t child_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* A thread that has stopped for us sends SIGCHLD. */
static void serve_stops_until(struct poller *poller, int64_t deadline)
{
    sigset_t set = child_signal();
    int64_t left = deadline - now();
    do {
        left = left > 0 ? left : 0;
        struct timespec timeout = {left / NS_PER_SECOND, left % NS_PER_SECOND};
        if (sigtimedwait(&set, NULL, &timeout) == SIGCHLD)
            look_at_stopped(&poller->looker);
    } while ((left = deadline - now()) > 0);
}

static void add_process(struct poller *poller, uint32_t pid)
{
    array_for_each(process, &poller->processes) {
        if ((*process)->pid == pid)
            return;
    }
    if (pid == (uint32_t)getpid() || guard_has_pid(pid))
        return;
    array_push(&poller->processes, memory_new(1, sizeof(struct polled_process)));
    array_last(&poller->processes)->pid = pid;
}

static void add_children(struct poller *poller, uint32_t tid)
{
    if (poller->looker.plan.settings->no_children)
        return;
    struct str rest = task_read(tid, "children", &poller->looker.text);
    for (uint64_t pid; str_to_u64(str_take_word(&rest), &pid);)
        add_process(poller, (uint32_t)pid);
}

/* /proc lists threads by age, as we do, so each search goes on where the last one ended. */
static void add_threads(struct poller *poller, struct polled_process *process, int64_t time)
{
    thread_list *threads = &process->threads;
    size_t known = threads->count;
    size_t at = 0;
    targets_list_threads(process->pid, &poller->ids);
    array_for_each(tid, &poller->ids) {
        size_t tried = 0;
        for (; tried < known && threads->items[at]->tid != *tid; tried++)
            at = (at + 1) % known;
        struct polled_thread thread = {process, *tid};
        if (tried == known && look_first(&poller->looker, &thread, time))
            array_push(threads, memcpy(memory_new(1, sizeof thread), &thread, sizeof thread));
    }
}

/* Looks at the threads that have run after `since`, or at those that have not. */
static void look_at_threads(struct poller *poller, struct polled_process *process, int64_t since,
                            bool wants_active)
{
    size_t kept = 0;
    array_for_each(entry, &process->threads) {
        struct polled_thread *thread = *entry;
        bool is_due = (thread->ran_at > since) == wants_active;
        if (is_due && !look_at(&poller->looker, thread)) {
            look_last(&poller->looker, thread, true);
            free(thread);
            continue;
        }
        process->threads.items[kept++] = thread;
        if (poller->looker.stopped.count && is_due)
            serve_stops_until(poller, 0);
    }
    process->threads.count = kept;
}

static void survey_process(struct poller *poller, struct polled_process *process, int64_t since)
{
    struct task_stat stat;
    if (!task_read_stat(process->pid, &stat) || stat.threads != process->threads.count)
        add_threads(poller, process, poller->next_survey ? now() : 0);
    look_at_threads(poller, process, since, false);
    array_for_each(thread, &process->threads) {
        if ((*thread)->may_have_forked)
            add_children(poller, (*thread)->tid);
        (*thread)->may_have_forked = false;
    }
}

static void free_process(struct polled_process *process)
{
    array_deinit(&process->threads);
    array_deinit(&process->code);
    free(process);
}

/* COMMAND's orphans become our children, so that we find them and Yama lets us trace them. */
static void survey(struct poller *poller, int64_t since)
{
    uint32_t command = poller->looker.plan.command;
    if (command) {
        add_process(poller, command);
        add_children(poller, (uint32_t)getpid());
    }
    for (size_t i = 0; i < poller->processes.count; i++)
        survey_process(poller, poller->processes.items[i], since);

    size_t kept = 0;
    array_for_each(process, &poller->processes) {
        if ((*process)->threads.count) {
            poller->processes.items[kept++] = *process;
            continue;
        }
        if (command && (*process)->pid != command)
            waitpid((pid_t)(*process)->pid, NULL, WNOHANG);
        free_process(*process);
    }
    poller->processes.count = kept;
}

static void tick(struct poller *poller)
{
    struct looker *looker = &poller->looker;
    int64_t start = now();
    int64_t used = nanoseconds_now(CLOCK_THREAD_CPUTIME_ID);
    int64_t since = start > LATELY ? start - LATELY : 0;
    look_at_stopped(looker);
    array_for_each(process, &poller->processes)
        look_at_threads(poller, *process, since, true);
    int64_t cost = nanoseconds_now(CLOCK_THREAD_CPUTIME_ID) - used;

    if (start >= poller->next_survey) {
        survey(poller, since);
        int64_t survey_cost = nanoseconds_now(CLOCK_THREAD_CPUTIME_ID) - used - cost;
        poller->next_survey = start + SURVEY_PARTS * survey_cost + 1;
    }

    const struct poll_plan *plan = &looker->plan;
    bool is_idle = !plan->is_alone && plan->wait_event == NO_EVENT && looker->last_stop < since;
    looker->tick = is_idle ? IDLE_TICK : plan->period;
    if (looker->tick < TICK_PARTS * cost)
        looker->tick = TICK_PARTS * cost;

    /* Ticks vary by a quarter, so that they cannot keep step with a timer of the program's. */
    poller->next_tick = start + looker->tick * 7 / 8 + random() % (looker->tick / 4 + 1);
}

/* Starts no more stops, and sees those that there are to their end, or to the deadline. */
static void finish_stops(struct poller *poller, int64_t deadline)
{
    while (poller->looker.stopped.count && now() < deadline) {
        serve_stops_until(poller, now() + BATCH_LENGTH);
        look_at_stopped(&poller->looker);
    }
}

static void finish(struct poller *poller)
{
    finish_stops(poller, now() + PATIENCE);
    array_for_each(thread, &poller->looker.stopped)
        stop_abandon(&(*thread)->stop);
    finish_stops(poller, now() + PATIENCE);

    array_for_each(process, &poller->processes) {
        array_for_each(thread, &(*process)->threads) {
            look_last(&poller->looker, *thread, false);
            buffer_deinit(&(*thread)->stop.snapshot.stack);
            free(*thread);
        }
        free_process(*process);
    }
    array_deinit(&poller->processes);
    poller->has_ended = true;
}

/* Whoever reads our output must not have to wait for a transfer of the program's. */
static _Noreturn void exit_with_guard(struct poller *poller)
{
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    finish_stops(poller, INT64_MAX);
    _exit(STATUS_FAILED);
}

/* A tick that waits for a CPU comes just as the program leaves it, and so misses what runs. */
static void be_punctual(void)
{
    thread_ask_for_short_slices(SHORTEST_SLICE);
    prctl(PR_SET_TIMERSLACK, 1);
}

static enum queue_fill fill_batch(void *context, void *slot)
{
    struct poller *poller = context;
    struct poll_batch *batch = poller->looker.batch = slot;
    if (poller->has_ended)
        return QUEUE_ENDED;
    if (!poller->next_tick)
        be_punctual();
    int64_t end = now() + BATCH_LENGTH;
    if (poller->next_tick >= end)
        serve_stops_until(poller, end);
    while (poller->next_tick < end && !poller->is_ending) {
        serve_stops_until(poller, poller->next_tick);
        tick(poller);
    }
    if (guard_is_gone())
        exit_with_guard(poller);

    /* We are about to wait for a free batch, and nobody must wait with us. */
    if (++poller->waiting_batches > BATCHES - 2)
        finish_stops(poller, INT64_MAX);
    if (poller->is_ending)
        finish(poller);
    batch->end = now();
    batch->has_targets = poller->processes.count;
    return QUEUE_FILLED;
}

struct poller *poller_start(const struct poll_plan *plan)
{
    struct poller *poller = memory_new(1, sizeof *poller);
    poller->looker =
        (struct looker){*plan, snapshot_limit(plan->settings), plan->period, .last_stop = now()};
    array_for_each(pid, &plan->settings->pids)
        add_process(poller, *pid);
    if (plan->command) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        poller->next_survey = now(); /* all its threads are new */
    }
    sigset_t set = child_signal();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    guard_ignore_suspension();

    poller->queue =
        queue_create(fill_batch, poller, poller->batches, BATCHES, sizeof *poller->batches);
    queue_start_thread(poller->queue);
    return poller;
}

const struct record *poller_next(struct poller *poller, int64_t until)
{
    while (!poller->is_drained) {
        struct poll_batch *batch = poller->taken;
        if (batch && poller->next_record < batch->records.count) {
            const struct record *record = &batch->records.items[poller->next_record];
            return (int64_t)record->time <= until ? (poller->next_record++, record) : NULL;
        }
        if (batch && batch->end >= until)
            break;
        if (batch) {
            array_deinit(&batch->records);
            arena_deinit(&batch->arena);
            poller->waiting_batches--;
        }
        poller->next_record = 0;
        poller->taken = queue_next(poller->queue);
        poller->is_drained = !poller->taken;
    }
    return NULL;
}

bool poller_has_targets(const struct poller *poller)
{
    return poller->taken && poller->taken->has_targets;
}

void poller_end(struct poller *poller)
{
    poller->is_ending = true;
}

void poller_destroy(struct poller *poller, struct sink *sink)
{
    struct looker *looker = &poller->looker;
    queue_destroy(poller->queue);
    if (looker->denial.len)
        notes_remark(&sink->notes, "some stacks are " UNKNOWN_FRAME ", since %s",
                     buffer_cstr(&looker->denial));
    else if (looker->missed > looker->ran / NOTED_PARTS)
        notes_remark(&sink->notes,
                     "%.0f%% of the CPU time is " UNKNOWN_FRAME ", in threads that slept or "
                     "ended before they could be stopped",
                     100.0 * (double)looker->missed / (double)looker->ran);
    array_deinit(&looker->stopped);
    buffer_deinit(&looker->denial);
    buffer_deinit(&looker->snapshot.stack);
    buffer_deinit(&looker->text);
    array_deinit(&poller->ids);
    free(poller);
}
