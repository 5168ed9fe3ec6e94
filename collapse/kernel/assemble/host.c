#include "collapse/kernel/assemble/host.h"

/* These bound the searches for locks' owners. A larger dump is taken in several groups. */
#define MAX_TRACES 4096
#define MAX_LOCKS 16384

/* Parts of the names of the functions in which a task sleeps for a lock that lockdep knows. */
static const char *const lock_waits[] = {"mutex_lock", "mutex_slowlock", "rwsem_", "down_read",
                                         "down_write"};

void assembly_init(struct assembly *assembly, const struct kernel_settings *settings,
                   struct sink *sink)
{
    *assembly =
        (struct assembly){.settings = settings, .sink = sink, .unwrapper = unwrapper_create()};
    assembly->counts_boots = settings->list == LIST_LONG || settings->boot.is_given;
    assembly->needs_dates = assembly->counts_boots || sink_keeps_times(sink) ||
                            settings->range.since.kind || settings->range.until.kind;
    recent_lines_init(&assembly->recent, assembly->unwrapper);
    date_reader_init(&assembly->dates);
}

void assembly_deinit(struct assembly *assembly)
{
    array_for_each(trace, &assembly->finished)
        call_trace_destroy(*trace);
    array_deinit(&assembly->finished);
    date_reader_deinit(&assembly->dates);
    recent_lines_deinit(&assembly->recent);
    unwrapper_destroy(assembly->unwrapper);
}

void log_host_begin_boot(struct log_host *host)
{
    host->boot++;
    host->seconds_up = 0;
    host->has_run = host->is_in_panic = host->is_in_rcu_report = false;
    host->release = host->boot_release = NO_NAME;
    host->time = (struct log_time){NO_TIME, NO_TIME};
}

struct log_date log_host_read_date(struct log_host *host, const struct log_line *line)
{
    struct assembly *assembly = host->assembly;
    uint64_t origin = (uint64_t)assembly->sink->at.input << 32 | host->name;
    return year_guess_add(&assembly->years, date_reader_read(&assembly->dates, line->date), origin);
}

static void add_to_history(struct log_host *host, const struct log_line *line, enum line_role role,
                           name_id release)
{
    struct log_period period = {
        .input = host->assembly->sink->at.input,
        .boot = host->boot,
        .begins_boot = role == ROLE_BOOT || host->is_after_journal_boot,
        .is_in_order = host->is_after_journal_boot,
        .release = release,
        .first_uptime = line->time.uptime / NS_PER_SECOND,
    };
    if (role != ROLE_FRAME) /* Most lines of a report are frames, and their dates add nothing. */
        period.date = log_host_read_date(host, line);
    history_add(&host->history, period);
    host->is_after_journal_boot = false;
}

void log_host_read_uptime(struct log_host *host, struct str text, int64_t seconds)
{
    if (host->seconds_up - seconds > MAX_PAUSE)
        log_host_begin_boot(host);
    host->seconds_up = seconds;

    struct assembly *assembly = host->assembly;
    struct log_line line;
    if (assembly->counts_boots &&
        !history_add_uptime(&host->history, assembly->sink->at.input, host->boot, seconds) &&
        unwrapper_strip(assembly->unwrapper, text, &line))
        add_to_history(host, &line, ROLE_NONE, NO_NAME);
}

void log_host_read(struct log_host *host, const struct log_match *match)
{
    struct sink *sink = host->assembly->sink;
    const struct log_line *line = &match->line;
    name_id release = log_match_name(match, sink, "release");
    bool is_banner = match->rule->role == ROLE_BOOT;
    int64_t seconds_up =
        line->time.uptime == NO_TIME ? host->seconds_up : line->time.uptime / NS_PER_SECOND;
    if ((is_banner && host->has_run) || host->seconds_up - seconds_up > MAX_PAUSE ||
        log_time_is_new_boot(host->time, line->time))
        log_host_begin_boot(host);
    else if (releases_differ(sink, host->boot_release, release))
        host->boot++;
    if (line->time.uptime != NO_TIME)
        host->seconds_up = seconds_up;
    host->has_run |= is_banner || line->time.uptime != 0;

    if (match->rule->role == ROLE_HEADER && match->rule->kind == REPORT_PANIC)
        host->is_in_panic = true;
    if (match->rule->kind == REPORT_OOPS)
        host->oops_boot = host->boot;

    if (follows_pause(host->time, match))
        host->is_in_rcu_report = false;
    if (!line->is_bare)
        host->time = line->time;
    if (release != NO_NAME)
        host->release = host->boot_release = release;
    if (host->assembly->counts_boots)
        add_to_history(host, line, match->rule->role, release);
}

/*
 * Who holds the lock that a blocked task waits for, among the tasks dumped at one time.
 */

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

void log_host_flush(struct log_host *host)
{
    struct task_group *group = &host->blocked_tasks;
    struct last_search last = {.lock = NO_NAME};
    array_for_each(waiter, &group->traces) {
        ask_lockdep(group, host->assembly->sink, *waiter, &last);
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
