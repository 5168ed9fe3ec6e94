#include "collapse/kernel/host.h"

struct log_host *log_host_create(name_id name, uint64_t boot)
{
    struct log_host *host = memory_new(1, sizeof *host);
    host->name = name;
    host->release = host->boot_release = NO_NAME;
    host->time = (struct log_time){NO_TIME, NO_TIME};
    host->boot = boot;
    return host;
}

void log_host_begin_boot(struct log_host *host)
{
    host->boot++;
    host->seconds_up = 0;
    host->has_run = host->is_in_panic = host->is_in_rcu_report = false;
    host->release = host->boot_release = NO_NAME;
    host->time = (struct log_time){NO_TIME, NO_TIME};
}

void log_host_end_file(struct log_host *host)
{
    host->release = NO_NAME;
    host->is_in_order = host->was_closed_early = host->is_in_rcu_report = false;
}

void log_host_read_uptime(struct log_host *host, int64_t seconds)
{
    if (host->seconds_up - seconds > MAX_PAUSE)
        log_host_begin_boot(host);
    host->seconds_up = seconds;
}

void log_host_read(struct log_host *host, struct sink *sink, const struct log_line *line,
                   const struct log_match *match)
{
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

    if (follows_pause(host->time, line, match))
        host->is_in_rcu_report = false;
    if (!line->is_bare)
        host->time = line->time;
    if (release != NO_NAME)
        host->release = host->boot_release = release;
}
