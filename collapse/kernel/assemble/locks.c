/* Finds who holds the lock that a blocked task waits for, among the tasks dumped at one time. */
#include "collapse/kernel/assemble/host.h"

/* These bound the searches for locks' owners. A larger dump is taken in several groups. */
#define MAX_TRACES 4096
#define MAX_LOCKS 16384

/* Parts of the names of the functions in which a task sleeps for a lock that lockdep knows. */
static const char *const lock_waits[] = {"mutex_lock", "mutex_slowlock", "rwsem_", "down_read",
                                         "down_write"};

/* The last of the task's traces, or NULL. */
static struct call_trace *trace_of(const struct task_group *group, uint64_t pid)
{
    for (size_t i = group->traces.count; i-- > 0;) {
        if (group->traces.items[i]->pid == pid)
            return group->traces.items[i];
    }
    return NULL;
}

static bool is_at_same_time(const struct task_group *group, struct log_time time)
{
    return group->traces.count && !log_time_is_apart(array_last(&group->traces)->time, time, false);
}

/* Whether the trace was dumped at the same time as those of the group. */
static bool task_group_takes(const struct task_group *group, const struct call_trace *trace)
{
    if (!is_at_same_time(group, trace->time) || group->traces.count == MAX_TRACES ||
        group->traces.items[0]->boot != trace->boot)
        return false;
    const struct call_trace *earlier = trace_of(group, trace->pid);
    return !earlier || earlier->kind != REPORT_HUNG_TASK || trace->kind != REPORT_HUNG_TASK;
}

static void set_owner(struct call_trace *waiter, struct str comm, uint64_t pid)
{
    if (!waiter || waiter->owner)
        return;
    waiter->owner = call_trace_create(REPORT_TASK_DUMP);
    waiter->owner->pid = pid;
    call_trace_set_comm(waiter->owner, comm);
}

static void add_lock(struct task_group *group, struct sink *sink, struct str lock)
{
    if (group->locks.count == MAX_LOCKS || !group->holder.pid)
        return;
    if (group->holder.is_last)
        array_last(&group->locks).is_last = false;
    group->holder.lock = lock.len ? sink_name(sink, lock) : NO_NAME;
    group->holder.is_last = true;
    array_push(&group->locks, group->holder);
}

void log_host_read_lock(struct log_host *host, const struct log_match *match)
{
    struct task_group *group = &host->blocked_tasks;
    struct sink *sink = host->assembly->sink;
    if (!is_at_same_time(group, match->line.time))
        return;
    struct str comm = log_match_text(match, "comm");
    uint64_t pid = log_match_decimal(match, "pid");
    if (match->rule->role == ROLE_LOCK_OWNER)
        set_owner(trace_of(group, log_match_decimal(match, "waiter")), comm, pid);
    else if (match->rule->role == ROLE_LOCK_HOLDER)
        group->holder = (struct held_lock){.pid = pid, .comm = sink_name(sink, comm)};
    else
        add_lock(group, sink, log_match_text(match, "lock"));
}

static bool waits_for_lock(const struct call_trace *trace, const struct sink *sink)
{
    array_for_each(frame, &trace->frames) {
        for (size_t i = 0; frame->grade == GRADE_RELIABLE && i < COUNT_OF(lock_waits); i++) {
            if (str_contains(sink_text(sink, frame->function), str_from(lock_waits[i])))
                return true;
        }
    }
    return false;
}

static name_id last_lock_of(const struct task_group *group, uint64_t pid)
{
    array_for_each(held, &group->locks) {
        if (held->pid == pid && held->is_last)
            return held->lock;
    }
    return NO_NAME;
}

/*
 * A task holds the lock if it has gone on to take another, or sleeps for something else. Failing
 * that, the owner is the only one that lists the lock and is not known to wait for it.
 */
static const struct held_lock *find_holder(const struct task_group *group, const struct sink *sink,
                                           name_id lock)
{
    const struct held_lock *undumped = NULL;
    bool is_only_one = true;
    array_for_each(held, &group->locks) {
        if (held->lock != lock)
            continue;
        const struct call_trace *trace = trace_of(group, held->pid);
        if (!held->is_last || (trace && trace->last_reliable && !waits_for_lock(trace, sink)))
            return held;
        if (!trace) {
            is_only_one &= !undumped || undumped->pid == held->pid;
            undumped = held;
        }
    }
    return is_only_one ? undumped : NULL;
}

static void copy_frames(const struct task_group *group, struct call_trace *owner)
{
    array_for_each(trace, &group->traces)
        (*trace)->is_drawn_as_owner |= (*trace)->pid == owner->pid;
    const struct call_trace *dump = trace_of(group, owner->pid);
    for (size_t i = 0; dump && i < dump->frames.count; i++)
        array_push(&owner->frames, dump->frames.items[i]);
}

void log_host_flush(struct log_host *host)
{
    struct task_group *group = &host->blocked_tasks;
    const struct sink *sink = host->assembly->sink;
    name_id searched = NO_NAME; /* many tasks mostly wait for one lock */
    const struct held_lock *holder = NULL;
    array_for_each(waiter, &group->traces) {
        name_id lock = last_lock_of(group, (*waiter)->pid);
        if (lock != NO_NAME && waits_for_lock(*waiter, sink)) {
            holder = lock == searched ? holder : find_holder(group, sink, lock);
            searched = lock;
            if (holder)
                set_owner(*waiter, sink_text(sink, holder->comm), holder->pid);
        }
        if ((*waiter)->owner)
            copy_frames(group, (*waiter)->owner);
    }
    array_for_each(trace, &group->traces)
        array_push(&host->assembly->finished, *trace);
    array_deinit(&group->traces);
    array_deinit(&group->locks);
    group->holder = (struct held_lock){0};
}

void log_host_add_trace(struct log_host *host, struct call_trace *trace)
{
    struct assembly *assembly = host->assembly;
    bool is_long_list = assembly->settings->list == LIST_LONG;
    bool has_row = is_long_list && !report_styles[trace->kind].is_on_request;
    if (trace->is_traceless && !has_row && trace->kind != REPORT_PANIC) {
        call_trace_destroy(trace);
        return;
    }
    assembly->sink->records += !trace->is_traceless;
    trace->follows_oops = host->oops_boot == trace->boot;

    if (!is_of_blocked_task(trace) || !(assembly->settings->owners || is_long_list)) {
        array_push(&assembly->finished, trace);
        return;
    }
    if (!task_group_takes(&host->blocked_tasks, trace))
        log_host_flush(host);
    array_push(&host->blocked_tasks.traces, trace);
}
