#include "collapse/kernel/context.h"

/* A saved stack, and the words of sysrq, say for themselves what they are. */
static bool tells_why(const struct log_rule *rule)
{
    if (rule->role != ROLE_HEADER && rule->role != ROLE_LONE_FAULT)
        return false;
    return rule->kind == REPORT_OTHER ? !rule->is_task_line
                                      : !report_styles[rule->kind].is_on_request;
}

struct call_trace *log_context_new_report(const struct log_context *context,
                                          const struct log_rule *rule)
{
    const struct log_line *line = context->line;
    struct call_trace *trace = call_trace_create(REPORT_OTHER, context->sink->at);
    trace->host = context->host;
    trace->boot = context->host->boot;
    trace->period = context->host->history.periods.count;
    trace->release = context->host->release;
    trace->time = line->time;
    if (context->writer->needs_dates)
        trace->date = trace_writer_read_date(context->writer, context->host, line);

    buffer_set(&trace->header, str_head(line->message, MAX_MATCHED));
    trace->header_tells_why = tells_why(rule);
    if (!trace->header_tells_why)
        buffer_set(&trace->line_above,
                   recent_lines_find_above(context->recent, line, context->last_trace_line));
    return trace;
}
