#include "collapse/ftrace/latency/tasks.h"

/* sweep() waits until there are at least this many tasks. */
#define MIN_TO_SWEEP 1024

/* Of the exits that lie ahead, this many are enough to tell tasks apart. */
#define MAX_EXITS 64

/* How many events are read for those exits, and then for tasks that wake up on other CPUs. */
#define EVENTS_FOR_EXITS 4096
#define EVENTS_FOR_WAKEUPS 32768

/* If more tasks than this match the exits, none is chosen. */
#define MAX_CANDIDATES 16

/* The exits by which a CPU's task leaves the calls that it is in now, innermost first. */
struct next_exits {
    struct trace_call exits[MAX_EXITS];
    size_t count;
    bool has_name;
};

/* The tasks whose open calls would end with those exits. */
struct task_candidates {
    struct task_candidate {
        const struct graph_task *task;
        ring_id ring; /* where the banners say that it is running, or NO_RING */
    } items[MAX_CANDIDATES];
    size_t count;
};

void task_deinit(struct graph_task *task)
{
    nesting_deinit(&task->nesting);
    exits_deinit(&task->exits);
    array_deinit(&task->spans);
}

void tasks_deinit(struct graph_tasks *tasks)
{
    array_for_each(task, &tasks->all.values)
        task_deinit(task);
    memo_deinit(&tasks->all);
    array_deinit(&tasks->cpus);
}

static struct graph_task *find_or_add(struct graph_tasks *tasks, struct task_key key)
{
    bool is_new;
    struct graph_task *task = memo_get(&tasks->all, KEY_OF(key), &is_new);
    task->key = key;
    return task;
}

/* Drops the tasks that are in no call. They have nothing to remember, and may be millions. */
static void sweep(struct graph_tasks *tasks)
{
    struct graph_tasks kept = {0};
    array_for_each(task, &tasks->all.values) {
        if (!nesting_is_empty(&task->nesting) || task->exits.calls.count)
            *find_or_add(&kept, task->key) = *task;
        else
            task_deinit(task);
    }
    memo_deinit(&tasks->all);
    tasks->all = kept.all;
    tasks->after_sweep = tasks->all.values.count;
}

struct graph_task *tasks_look_up(struct graph_tasks *tasks, struct task_key key)
{
    struct graph_task *task = memo_find(&tasks->all, KEY_OF(key));
    if (task)
        return task;
    if (tasks->all.values.count > 2 * tasks->after_sweep + MIN_TO_SWEEP)
        sweep(tasks);
    return find_or_add(tasks, key);
}

/* Gathers the next exits of the first event's CPU. Returns how many events it has read. */
static size_t read_next_exits(const struct trace_event *events, size_t count,
                              struct next_exits *next)
{
    size_t callers = trace_callers(&events[0]);
    size_t read = 0;
    for (; read < count && read < EVENTS_FOR_EXITS && callers && next->count < MAX_EXITS; read++) {
        const struct trace_event *event = &events[read];
        if (event->origin.ring != events[0].origin.ring)
            continue;
        if (event->kind == TRACE_LOSS || (trace_is_call(event) && trace_callers(event) < callers))
            break;
        if (event->kind == TRACE_EXIT && trace_callers(event) == callers) {
            next->has_name |= event->call.function != NO_NAME;
            next->exits[next->count++] = event->call;
            callers--;
        }
    }
    return read;
}

static bool leaves_by(const struct call_nesting *nesting, const struct call_collector *collector,
                      const struct next_exits *next)
{
    size_t count = nesting->calls.count;
    for (size_t i = 0; i < next->count && i < count; i++) {
        if (!open_call_ends_with(&nesting->calls.items[count - 1 - i], collector, &next->exits[i]))
            return false;
    }
    return count > 0;
}

static void find_candidates(const struct graph_tasks *tasks, const struct call_collector *collector,
                            const struct next_exits *next, struct task_candidates *candidates)
{
    array_for_each(task, &tasks->all.values) {
        if (task->key.pid == IDLE_TID || tasks_may_have_lost(tasks, task) ||
            !leaves_by(&task->nesting, collector, next))
            continue;
        if (candidates->count == MAX_CANDIDATES) {
            candidates->count = 0;
            return;
        }
        bool is_running = task_key_equal(tasks->cpus.items[task->ring].key, task->key);
        candidates->items[candidates->count++] =
            (struct task_candidate){task, is_running ? task->ring : NO_RING};
    }
}

/* Follows a candidate through one event, and tells whether the event continues its calls. */
static bool resumes(struct task_candidate *candidate, const struct call_collector *collector,
                    const struct trace_event *event)
{
    ring_id ring = event->origin.ring;
    bool is_its_ring = candidate->ring == ring;
    if (event->kind == TRACE_BANNER) {
        if (task_key_equal(task_key_of(event->next.pid, NO_NAME, ring), candidate->task->key))
            candidate->ring = ring;
        else if (is_its_ring)
            candidate->ring = NO_RING;
    }
    return is_its_ring && trace_is_call(event) &&
           nesting_expects(&candidate->task->nesting, collector, event);
}

/* The threads of a pool sleep in the same calls. This drops each that wakes up on another CPU. */
static void rule_out(struct task_candidates *candidates, const struct call_collector *collector,
                     const struct trace_event *events, size_t count)
{
    for (size_t read = 0; read < count && read < EVENTS_FOR_WAKEUPS && candidates->count > 1;
         read++) {
        ring_id ring = events[read].origin.ring;
        if (ring == events[0].origin.ring || ring == NO_RING)
            continue;
        for (size_t i = 0; i < candidates->count; i++) {
            if (resumes(&candidates->items[i], collector, &events[read])) {
                candidates->items[i] = candidates->items[--candidates->count];
                break;
            }
        }
    }
}

static bool is_in_same_calls(const struct call_nesting *a, const struct call_nesting *b)
{
    bool is_same = a->calls.count == b->calls.count;
    for (size_t i = 0; is_same && i < a->calls.count; i++)
        is_same = a->calls.items[i].function == b->calls.items[i].function;
    return is_same;
}

/* Any of several candidates will do, if all give the same paths. */
static const struct graph_task *choose(const struct task_candidates *candidates)
{
    const struct graph_task *first = candidates->count ? candidates->items[0].task : NULL;
    for (size_t i = 1; i < candidates->count; i++) {
        if (!is_in_same_calls(&first->nesting, &candidates->items[i].task->nesting))
            return NULL;
    }
    return first;
}

struct task_match tasks_identify(const struct graph_tasks *tasks,
                                 const struct call_collector *collector,
                                 const struct trace_event *events, size_t count)
{
    struct next_exits next = {0};
    struct task_candidates candidates = {0};
    size_t events_read = read_next_exits(events, count, &next);
    if (next.has_name)
        find_candidates(tasks, collector, &next, &candidates);
    rule_out(&candidates, collector, events, count);
    return (struct task_match){choose(&candidates), events_read};
}
