#include "collapse/kernel/assemble/owners.h"

/* These bound the searches below. A larger dump is taken in several groups. */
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

bool task_group_takes(const struct task_group *group, const struct call_trace *trace)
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

void task_group_read(struct task_group *group, struct sink *sink, const struct log_match *match)
{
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

/* Many tasks mostly wait for one lock, so this keeps the last search. */
struct last_search {
    name_id lock;
    const struct held_lock *holder;
};

static void ask_lockdep(const struct task_group *group, const struct sink *sink,
                        struct call_trace *waiter, struct last_search *last)
{
    name_id lock = last_lock_of(group, waiter->pid);
    if (lock == NO_NAME || !waits_for_lock(waiter, sink))
        return;
    if (lock != last->lock)
        *last = (struct last_search){lock, find_holder(group, sink, lock)};
    if (last->holder)
        set_owner(waiter, sink_text(sink, last->holder->comm), last->holder->pid);
}

static void copy_frames(const struct task_group *group, struct call_trace *owner)
{
    array_for_each(trace, &group->traces)
        (*trace)->is_drawn_as_owner |= (*trace)->pid == owner->pid;
    const struct call_trace *dump = trace_of(group, owner->pid);
    for (size_t i = 0; dump && i < dump->frames.count; i++)
        array_push(&owner->frames, dump->frames.items[i]);
}

void task_group_find_owners(struct task_group *group, const struct sink *sink)
{
    struct last_search last = {.lock = NO_NAME};
    array_for_each(waiter, &group->traces) {
        ask_lockdep(group, sink, *waiter, &last);
        if ((*waiter)->owner)
            copy_frames(group, (*waiter)->owner);
    }
}
