#include "collapse/kernel/assemble/host.h"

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
    struct period period = {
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

void log_host_flush(struct log_host *host)
{
    struct task_group *group = &host->blocked_tasks;
    task_group_find_owners(group, host->assembly->sink);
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
