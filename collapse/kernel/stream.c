#include "collapse/kernel/stream.h"

#include "collapse/kernel/gap.h"

static const struct note_kind stray = {"frame", "left out for belonging to no call trace",
                                       "the log may lack the start of a report"};
static const struct note_kind unread = {
    "line", "of an unknown shape left out of call traces",
    "if they are frames, make them read func+0x1c/0x90 with sed"};
static const struct note_kind damaged = {"line", "with damaged frames left out",
                                         "put each on a line of its own, as func+0x1c/0x90"};

static void finish(struct call_trace **trace, struct trace_writer *writer)
{
    if (!*trace)
        return;
    call_trace_complete(*trace, writer->sink);
    trace_writer_add(writer, *trace);
    *trace = NULL;
}

static void finish_open(struct log_stream *stream, struct trace_writer *writer)
{
    if (stream->open && stream->open->task_follows) {
        finish(&stream->unnamed, writer);
        stream->unnamed = stream->open;
        stream->open = NULL;
    }
    finish(&stream->open, writer);
}

void log_stream_flush(struct log_stream *stream, struct trace_writer *writer)
{
    finish(&stream->unnamed, writer);
    finish(&stream->interrupted, writer);
    finish(&stream->open, writer);
    pending_clear(&stream->pending, writer);
    *stream = (struct log_stream){0};
}

void log_stream_settle(struct log_stream *stream, struct trace_writer *writer)
{
    if (stream->open && stream->open->is_complete && !stream->open->is_in_task_stack)
        finish_open(stream, writer);
}

struct location log_stream_first_held(const struct log_stream *stream, bool counts_traceless)
{
    const struct call_trace *traces[] = {stream->open, stream->interrupted, stream->unnamed};
    struct location first = END_OF_INPUT;
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        if (traces[i])
            first = location_min(first, traces[i]->at);
    }
    for (size_t i = 0; counts_traceless && i < stream->pending.count; i++) {
        if (!report_styles[stream->pending.traces[i]->kind].is_on_request)
            first = location_min(first, stream->pending.traces[i]->at);
    }
    return first;
}

static bool is_dump(enum report_kind kind)
{
    return kind == REPORT_NMI_BACKTRACE || kind == REPORT_TASK_DUMP;
}

/* From 6.1 a CPU that finds itself stalled prints its registers under no header. */
static bool could_be_for_rcu(const struct call_trace *trace)
{
    return is_dump(trace->kind) || (trace->kind == REPORT_OTHER && trace->frames.count);
}

static void begin_trace(struct log_stream *stream, const struct log_context *context,
                        const struct log_rule *rule)
{
    finish(&stream->interrupted, context->writer);
    if (stream->open && stream->open->is_in_task_stack && !stream->open->is_complete)
        stream->interrupted = stream->open;
    else
        finish_open(stream, context->writer);

    struct call_trace *trace = pending_take_next(&stream->pending);
    if (!trace)
        trace = log_context_new_report(context, rule);
    if (context->host->is_in_rcu_report && could_be_for_rcu(trace))
        trace->kind = REPORT_RCU_STALL;
    trace->at = context->sink->at;
    trace->boot = context->host->boot;
    trace->period = context->host->history.periods.count;
    trace->release = context->host->release;
    stream->open = trace;
    stream->is_after_end = false;
}

/* KFENCE and KMSAN name the task last, after the stacks that they had saved. */
static bool names_earlier_trace(struct log_stream *stream, const struct log_context *context,
                                const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (!stream->unnamed || (rule->kind == REPORT_OTHER && rule->needs_no_title))
        return false;
    bool is_its_task = rule->is_task_line && rule->kind == REPORT_OTHER;
    if (is_its_task) {
        call_trace_read_header(stream->unnamed, context->sink, header);
        stream->unnamed->release = context->host->release;
    }
    finish(&stream->unnamed, context->writer);
    return is_its_task;
}

static void read_header(struct log_stream *stream, const struct log_context *context,
                        const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (!rule->is_task_line && !is_dump(rule->kind))
        context->host->is_in_rcu_report = rule->kind == REPORT_RCU_STALL;

    /* Any other trace stays open, since the header may be another CPU's. */
    if (stream->open && (stream->open->is_complete || !stream->open->has_title))
        finish_open(stream, context->writer);
    if (context->line->completes_header)
        pending_amend_header(&stream->pending, context, header);
    else if (!names_earlier_trace(stream, context, header))
        pending_read_header(&stream->pending, context, header);
    stream->is_after_end = stream->is_in_repeat = false;
}

/* 2.6.32 prints an interrupted CPU's registers, trace and "Code:", then the trace again. */
static bool is_repeat(const struct log_stream *stream)
{
    const struct call_trace *open = stream->open;
    return stream->previous == ROLE_CODE && open && open->frames.count &&
           open->frames.items[0].is_pc && open->has_addresses &&
           !pending_next_if_fresh(&stream->pending);
}

static void read_title(struct log_stream *stream, const struct log_context *context,
                       const struct log_match *title)
{
    stream->is_in_repeat = is_repeat(stream);
    if (stream->is_in_repeat) {
        finish_open(stream, context->writer);
        return;
    }
    begin_trace(stream, context, title->rule);
    stream->open->has_title = true;
}

/* The trace that a register line is about, or NULL for one that is only repeated. */
static struct call_trace *owner_of_pc(struct log_stream *stream, const struct log_context *context,
                                      const struct log_match *pc)
{
    struct call_trace *next = pending_next(&stream->pending);
    bool awaits_pc = next && next->has_task_line && !next->frames.count;
    if (stream->is_after_end)
        return awaits_pc ? next : NULL;
    if (!stream->open || stream->open->is_complete)
        return next ? next : pending_add(&stream->pending, context, pc->rule);

    /* Two CPUs print at once: one its frames, and one its headers. */
    bool follows_header = stream->previous == ROLE_HEADER || stream->previous == ROLE_PC;
    bool is_fresh = pending_next_if_fresh(&stream->pending) != NULL;
    return next && (follows_header || (awaits_pc && is_fresh)) ? next : stream->open;
}

static void read_pc(struct log_stream *stream, const struct log_context *context,
                    const struct log_match *pc)
{
    struct call_trace *trace = owner_of_pc(stream, context, pc);
    if (trace)
        call_trace_add_pc(trace, context->sink, pc);
}

static void read_user_pc(struct log_stream *stream)
{
    /* Straight after a header, it is that report's. */
    if (stream->open && stream->previous != ROLE_HEADER)
        stream->open->is_complete = true;
}

static bool begins_untitled_trace(const struct log_stream *stream, const struct log_match *frame)
{
    const struct call_trace *next = pending_next_if_fresh(&stream->pending);
    if (next && next->needs_no_title)
        return true;
    if (!frame->rule->needs_no_title || stream->is_after_end)
        return false;
    return !stream->open || !call_trace_takes(stream->open, frame) || (next && next->has_task_line);
}

static void read_frame(struct log_stream *stream, const struct log_context *context,
                       const struct log_match *frame)
{
    if (stream->previous == ROLE_SKIP_NEXT || stream->is_in_repeat)
        return;
    if (stream->previous == ROLE_PC_FOLLOWS) {
        read_pc(stream, context, frame);
        return;
    }

    if (stream->open && gap_parts_dumps(stream->open, context, frame))
        finish_open(stream, context->writer);
    if (begins_untitled_trace(stream, frame)) {
        begin_trace(stream, context, frame->rule);
    } else if (!stream->open || !call_trace_takes(stream->open, frame)) {
        finish_open(stream, context->writer);
        stream->open = stream->interrupted;
        stream->interrupted = NULL;
    }
    if (stream->open) {
        call_trace_add_frame(stream->open, context->sink, frame);
        stream->open->last_uptime = context->line->time.uptime;
        stream->is_after_end = false;
    } else if (log_match_text(frame, "function").len) {
        sink_note(context->sink, &stray);
    }
}

/* Drivers' messages name functions too, so this matters only among frames. */
static void read_odd_frame(const struct log_stream *stream, struct sink *sink)
{
    const struct call_trace *open = stream->open;
    const struct call_trace *next = pending_next_if_fresh(&stream->pending);
    bool starts_saved_stack = next && next->needs_no_title && next->kind == REPORT_OTHER;
    bool is_in_trace = open && (open->is_in_task_stack || (!open->is_complete && !next));
    if (starts_saved_stack || is_in_trace)
        sink_note(sink, &unread);
}

/* Under a fault's header, or for a second time, "<TASK>" opens a trace that has lost its title. */
static bool stands_for_title(const struct log_stream *stream, const struct log_match *change)
{
    const struct call_trace *open = stream->open;
    const struct call_trace *next = pending_next_if_fresh(&stream->pending);
    if (change->rule->role != ROLE_STACK_OPENS)
        return false;
    if (open)
        return open->is_in_task_stack && open->stack_has_frames &&
               str_equal(log_match_text(change, "stack"), STR("TASK"));
    return !stream->interrupted && next && !report_styles[next->kind].is_on_request;
}

static void read_stack_change(struct log_stream *stream, const struct log_context *context,
                              const struct log_match *change)
{
    struct str name = log_match_text(change, "stack");
    if (stands_for_title(stream, change))
        read_title(stream, context, change);
    if (!stream->open)
        return;
    if (change->rule->role == ROLE_STACK_OPENS)
        call_trace_open_stack(stream->open, name);
    else if (str_equal(name, STR("TASK")))
        finish_open(stream, context->writer);
    else
        call_trace_close_stack(stream->open, context->sink, name);
}

static void read_lone_fault(const struct log_context *context, const struct log_match *match)
{
    struct call_trace *fault = log_context_new_report(context, match->rule);
    call_trace_read_header(fault, context->sink, match);
    fault->is_traceless = true;
    trace_writer_add(context->writer, fault);
}

/* A report that waits is kept: arm64 up to 4.13 ends a WARNING first, and then prints its trace. */
static void read_end(struct log_stream *stream, const struct log_context *context,
                     const struct log_match *end)
{
    finish_open(stream, context->writer);
    pending_drop_optional(&stream->pending, context->writer);
    stream->is_after_end = true;
    if (end->rule->kind != REPORT_PANIC)
        return;
    if (!context->host->is_in_panic)
        read_lone_fault(context, end);
    context->host->is_in_panic = false;
}

/* It comes after the waiter's trace, whose end may not be marked. */
static void read_lock_line(struct log_stream *stream, const struct log_context *context,
                           const struct log_match *match)
{
    if (stream->open && is_of_blocked_task(stream->open) && !stream->open->is_in_task_stack)
        finish_open(stream, context->writer);
    task_group_read(&context->host->blocked_tasks, context->sink, context->line->time, match);
}

/* False unless the line is of those that have no bearing on how the next is read. */
static bool read_aside(struct log_stream *stream, const struct log_context *context,
                       const struct log_match *match)
{
    switch (match->rule->role) {
    case ROLE_DAMAGED_FRAME:
        sink_note(context->sink, &damaged);
        return true;
    case ROLE_ODD_FRAME:
        read_odd_frame(stream, context->sink);
        return true;
    case ROLE_LONE_FAULT:
        read_lone_fault(context, match);
        return true;
    case ROLE_LOCK_OWNER:
    case ROLE_LOCK_HOLDER:
    case ROLE_HELD_LOCK:
        read_lock_line(stream, context, match);
        return true;
    default:
        return match->rule->role == ROLE_NO_FRAME;
    }
}

void log_stream_read(struct log_stream *stream, const struct log_context *context,
                     const struct log_match *match)
{
    enum line_role role = match->rule->role;
    if (read_aside(stream, context, match))
        return;
    if (!context->host->is_in_order)
        order_check_read(&stream->order, context, stream->previous, match);
    if (role == ROLE_FRAME || role == ROLE_TITLE || role == ROLE_STACK_CLOSES)
        stream->last_trace_line = context->sink->at.line;

    switch (role) {
    case ROLE_HEADER:
        read_header(stream, context, match);
        break;
    case ROLE_TITLE:
        read_title(stream, context, match);
        break;
    case ROLE_FRAME:
        read_frame(stream, context, match);
        break;
    case ROLE_PC:
        read_pc(stream, context, match);
        break;
    case ROLE_USER_PC:
        read_user_pc(stream);
        break;
    case ROLE_STACK_OPENS:
    case ROLE_STACK_CLOSES:
        read_stack_change(stream, context, match);
        break;
    case ROLE_END:
        read_end(stream, context, match);
        break;
    case ROLE_BOOT:
        log_stream_flush(stream, context->writer);
        break;
    default: /* The others tell only how to read the next line. */
        break;
    }
    stream->previous = role;
}
