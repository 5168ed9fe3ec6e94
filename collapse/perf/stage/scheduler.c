#include "collapse/perf/stage/scheduler.h"

#include "collapse/perf/stage/event_name.h"
#include "collapse/perf/stage/sleepers.h"
#include "collapse/waiting/sched_text.h"

static const struct note_kind other_event = {
    "sample", "left out for being of an event that does not measure time on the CPU",
    "--event-filter=EVENT shares that time by another event"};

static const struct note_kind thinned = {
    "sample", "of the scheduler standing for several events, so some waits lack a stack or a waker",
    "record context-switches/period=1/, and tracepoints with no -F or -c"};

void perf_scheduler_init(struct perf_scheduler *scheduler, struct perf_events *events,
                         const struct waiting_advice *advice)
{
    const struct sample_settings *settings = events->settings;
    *scheduler = (struct perf_scheduler){events};
    if (waiting_is_wanted(&settings->waiting))
        scheduler->stage = waiting_create(&settings->waiting, advice, events->sink);
    if (settings->sleepers.len)
        sleepers_read(buffer_str(&settings->sleepers), &events->naming, scheduler->stage);
    if (settings->event_filter)
        scheduler->running = event_name_split(str_from(settings->event_filter)).counter;
}

void perf_scheduler_deinit(struct perf_scheduler *scheduler)
{
    if (scheduler->stage)
        waiting_destroy(scheduler->stage);
    reorder_deinit(&scheduler->reorder);
    array_deinit(&scheduler->roles);
}

static bool is_clock(struct str counter)
{
    return str_equal(counter, STR("cpu-clock")) || str_equal(counter, STR("task-clock"));
}

static enum task_event_kind kind_of(struct perf_scheduler *scheduler, struct str counter)
{
    if (str_equal(counter, STR("context-switches")) || str_equal(counter, STR("cs")))
        return TASK_LEAVING;
    if (str_equal(counter, STR("offcpu-time")))
        return TASK_WAITED;
    if (!scheduler->running.len && (is_clock(counter) || str_contains(counter, STR("cycles"))))
        scheduler->running = counter;
    if (sched_event_kind(counter) == TASK_OTHER && str_equal(counter, scheduler->running))
        return TASK_SAMPLED;
    return sched_event_kind(counter);
}

static struct event_role find_role(struct perf_scheduler *scheduler, struct str name)
{
    const struct waiting_settings *settings = &scheduler->events->settings->waiting;
    struct event_name parts = event_name_split(name);
    struct str counter = parts.counter;
    struct event_role role = {kind_of(scheduler, counter), is_clock(counter)};
    role.is_user_only = role.kind == TASK_SAMPLED && str_contains(parts.modifiers, STR("u")) &&
                        !str_contains(parts.modifiers, STR("k"));
    if (role.kind == TASK_WAKING && !settings->wakers)
        role.kind = TASK_OTHER;
    else if (role.kind == TASK_OTHER)
        role.is_left_out = settings->wall && !str_starts_with(counter, STR("sched:"));
    else
        role.has_stack = role.kind != TASK_FORK && (role.kind != TASK_SAMPLED || settings->wall);
    return role;
}

const struct event_role *perf_scheduler_role(struct perf_scheduler *scheduler, event_id event)
{
    while (scheduler->roles.count <= event) {
        struct str name = names_text(&scheduler->events->names, (event_id)scheduler->roles.count);
        array_push(&scheduler->roles, find_role(scheduler, name));
    }
    return &scheduler->roles.items[event];
}

const struct event_role *perf_scheduler_count(struct perf_scheduler *scheduler,
                                              const struct perf_sample *sample,
                                              struct task_event *event)
{
    struct perf_events *events = scheduler->events;
    const struct event_role *role = perf_scheduler_role(scheduler, sample->event);
    if (role->kind == TASK_SAMPLED && role->has_stack)
        perf_events_count(events, sample, event->at);
    else
        events->sink->records++;
    perf_events_see_time(events, event->time);
    if (role->is_left_out)
        notes_count(&events->sink->notes, &other_event, 1, event->at);

    if (role->kind == TASK_SAMPLED || role->kind == TASK_WAITED)
        event->period = (uint64_t)(sample->period / WEIGHT_ONE);
    else if (role->has_stack && sample->period > WEIGHT_ONE)
        notes_count(&events->sink->notes, &thinned, 1, event->at);
    if (role->is_clock || role->kind == TASK_WAITED)
        event->length = event->period;
    event->is_user_only = role->is_user_only;
    return role;
}

struct task_ref perf_scheduler_task(struct perf_scheduler *scheduler, uint32_t tid,
                                    const struct perf_task *task)
{
    struct perf_events *events = scheduler->events;
    name_id name = naming_task(&events->naming, task);
    return (struct task_ref){tid, name == NO_NAME ? EMPTY_STACK
                                                  : sink_push(events->sink, EMPTY_STACK, name)};
}
