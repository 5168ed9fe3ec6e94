#include "collapse/kernel/assemble/stream.h"

static const struct note_kind stray = {"frame", "left out for belonging to no call trace",
                                       "the log may lack the start of a report"};
static const struct note_kind unread = {
    "line", "of an unknown shape left out of call traces",
    "if they are frames, make them read func+0x1c/0x90 with sed"};
static const struct note_kind damaged = {"line", "with damaged frames left out",
                                         "put each on a line of its own, as func+0x1c/0x90"};
static const struct note_kind traceless = {
    "report", "left out for having no call trace",
    "the log may be cut, or lack the kernel's warning and info levels"};

static struct sink *sink_of(const struct log_stream *stream)
{
    return stream->host->assembly->sink;
}

static void pending_remove(struct pending_reports *pending, const struct call_trace *trace)
{
    size_t kept = 0;
    for (size_t i = 0; i < pending->count; i++) {
        if (pending->traces[i] != trace)
            pending->traces[kept++] = pending->traces[i];
    }
    pending->count = kept;
    if (pending->fresh == trace)
        pending->fresh = NULL;
}

/* Gives a report up, and notes that if it should have had a trace. */
static void pending_drop(struct pending_reports *pending, struct call_trace *trace)
{
    pending_remove(pending, trace);
    bool has_task_and_pc = trace->has_task_line && trace->frames.count;
    if (!trace->may_lack_trace || has_task_and_pc)
        notes_count(&trace->host->assembly->sink->notes, &traceless, 1, trace->at);
    trace->is_traceless = true;
    log_host_add_trace(trace->host, trace);
}

static void pending_drop_optional(struct pending_reports *pending)
{
    for (size_t i = pending->count; i-- > 0;) {
        if (pending->traces[i]->may_lack_trace && !pending->traces[i]->frames.count)
            pending_drop(pending, pending->traces[i]);
    }
}

static struct call_trace *pending_add(struct pending_reports *pending, struct call_trace *trace)
{
    pending_drop_optional(pending);
    if (pending->count == MAX_PENDING)
        pending_drop(pending, pending->traces[0]);
    pending->traces[pending->count++] = pending->fresh = trace;
    return trace;
}

/* The newest report that the header continues, or NULL. */
static struct call_trace *pending_find(const struct pending_reports *pending,
                                       const struct log_match *header)
{
    for (size_t i = pending->count; i-- > 0;) {
        struct call_trace *trace = pending->traces[i];
        bool awaits_it = header->rule->is_task_line && !trace->has_task_line;
        if ((trace == pending->fresh || awaits_it) && call_trace_takes_header(trace, header))
            return trace;
    }
    return NULL;
}

/*
 * The report that frames would now belong to, or NULL. The task line comes last, so a report that
 * has it is ahead of a newer one that does not.
 */
static struct call_trace *pending_next(const struct pending_reports *pending)
{
    struct call_trace *fresh = pending->fresh;
    if (fresh && (fresh->may_lack_trace || fresh->needs_no_title))
        return fresh;
    for (size_t i = pending->count; i-- > 0;) {
        if (pending->traces[i]->has_task_line)
            return pending->traces[i];
    }
    return fresh;
}

static struct call_trace *pending_next_if_fresh(const struct pending_reports *pending)
{
    return pending->fresh ? pending_next(pending) : NULL;
}

static void finish(struct call_trace **trace)
{
    if (!*trace)
        return;
    call_trace_complete(*trace, (*trace)->host->assembly->sink);
    log_host_add_trace((*trace)->host, *trace);
    *trace = NULL;
}

static void finish_open(struct log_stream *stream)
{
    if (stream->open && stream->open->task_follows) {
        finish(&stream->unnamed);
        stream->unnamed = stream->open;
        stream->open = NULL;
    }
    finish(&stream->open);
}

void log_stream_flush(struct log_stream *stream)
{
    finish(&stream->unnamed);
    finish(&stream->interrupted);
    finish(&stream->open);
    for (size_t i = stream->pending.count; i-- > 0;)
        pending_drop(&stream->pending, stream->pending.traces[i]);
    *stream = (struct log_stream){.host = stream->host};
}

struct location log_stream_settle(struct log_stream *stream, int64_t quiet)
{
    /* A trace that has reached its outermost frame is over, unless a </TASK> is still to come. */
    bool is_over = stream->open && stream->open->is_complete && !stream->open->is_in_task_stack;
    if (quiet > MAX_PAUSE * NS_PER_SECOND)
        log_stream_flush(stream);
    else if (quiet > SETTLING_TIME && is_over)
        finish_open(stream);

    const struct call_trace *traces[] = {stream->open, stream->interrupted, stream->unnamed};
    struct location first = END_OF_INPUT;
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        if (traces[i])
            first = location_min(first, traces[i]->at);
    }
    bool lists_traceless = stream->host->assembly->settings->list == LIST_LONG;
    for (size_t i = 0; lists_traceless && i < stream->pending.count; i++) {
        if (!report_styles[stream->pending.traces[i]->kind].is_on_request)
            first = location_min(first, stream->pending.traces[i]->at);
    }
    return first;
}

/* Whether the line names the cause of a dump: a fault, a saved stack or a sysrq. */
static bool tells_why(const struct log_rule *rule)
{
    if (rule->role != ROLE_HEADER && rule->role != ROLE_LONE_FAULT)
        return false;
    return rule->kind == REPORT_OTHER ? !rule->is_task_line
                                      : !report_styles[rule->kind].is_on_request;
}

static void set_host(struct call_trace *trace, struct log_host *host)
{
    trace->host = host;
    trace->boot = host->boot;
    trace->period = host->periods.count;
}

void log_stream_adopt(struct log_stream *stream, struct log_stream *other)
{
    stream->pending = other->pending;
    other->pending = (struct pending_reports){0};
    for (size_t i = 0; i < stream->pending.count; i++)
        set_host(stream->pending.traces[i], stream->host);
}

/* Records where in the input and in its host's life the trace stands. */
static void locate(struct call_trace *trace, struct log_host *host)
{
    set_host(trace, host);
    trace->at = host->assembly->sink->at;
    trace->release = host->release;
}

/* A report that starts at this message. Its kind is unknown until it has read a header. */
static struct call_trace *new_report(const struct log_stream *stream, const struct log_match *match)
{
    struct assembly *assembly = stream->host->assembly;
    const struct log_line *line = &match->line;
    struct call_trace *trace = call_trace_create(REPORT_OTHER);
    locate(trace, stream->host);
    trace->time = line->time;
    if (assembly->needs_dates)
        trace->date = log_host_read_date(stream->host, line);

    buffer_set(&trace->header, str_head(line->message, MAX_MATCHED));
    trace->header_tells_why = tells_why(match->rule);
    if (!trace->header_tells_why)
        buffer_set(&trace->line_above,
                   recent_lines_find_above(&assembly->recent, line, stream->last_trace_line));
    return trace;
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

static void begin_trace(struct log_stream *stream, const struct log_match *match)
{
    finish(&stream->interrupted);
    if (stream->open && stream->open->is_in_task_stack && !stream->open->is_complete)
        stream->interrupted = stream->open;
    else
        finish_open(stream);

    struct call_trace *trace = pending_next(&stream->pending);
    if (trace)
        pending_remove(&stream->pending, trace);
    else
        trace = new_report(stream, match);
    if (stream->host->is_in_rcu_report && could_be_for_rcu(trace))
        trace->kind = REPORT_RCU_STALL;
    locate(trace, stream->host);
    stream->open = trace;
    stream->is_after_end = false;
}

/* KFENCE and KMSAN name the task last, after the stacks that they had saved. */
static bool names_earlier_trace(struct log_stream *stream, const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (!stream->unnamed || (rule->kind == REPORT_OTHER && rule->needs_no_title))
        return false;
    bool is_its_task = rule->is_task_line && rule->kind == REPORT_OTHER;
    if (is_its_task) {
        call_trace_read_header(stream->unnamed, sink_of(stream), header);
        stream->unnamed->release = stream->host->release;
    }
    finish(&stream->unnamed);
    return is_its_task;
}

/* Reads the newest report's last header again, now that it has its wrapped end. */
static void amend_header(struct log_stream *stream, const struct log_match *header)
{
    struct call_trace *trace = stream->pending.fresh;
    if (!trace)
        return;
    if (trace->at.line + 1 == sink_of(stream)->at.line)
        buffer_set(&trace->header, header->line.message);
    if (log_match_text(header, "comm").len)
        trace->comm[0] = '\0';
    call_trace_read_header(trace, sink_of(stream), header);
}

static void read_header(struct log_stream *stream, const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (!rule->is_task_line && !is_dump(rule->kind))
        stream->host->is_in_rcu_report = rule->kind == REPORT_RCU_STALL;

    /* Any other trace stays open, since the header may be another CPU's. */
    if (stream->open && (stream->open->is_complete || !stream->open->has_title))
        finish_open(stream);
    if (header->completes_header) {
        amend_header(stream, header);
    } else if (!names_earlier_trace(stream, header)) {
        struct call_trace *trace = pending_find(&stream->pending, header);
        if (!trace)
            trace = pending_add(&stream->pending, new_report(stream, header));
        call_trace_read_header(trace, sink_of(stream), header);
        trace->release = stream->host->release;
    }
    stream->is_after_end = stream->is_in_repeat = false;
}

/* 2.6.32 prints an interrupted CPU's registers, trace and "Code:", then the trace again. */
static bool is_repeat(const struct log_stream *stream)
{
    const struct call_trace *open = stream->open;
    return stream->previous == ROLE_CODE && open && open->frames.count &&
           open->frames.items[0].is_pc && open->has_addresses && !stream->pending.fresh;
}

static void read_title(struct log_stream *stream, const struct log_match *title)
{
    stream->is_in_repeat = is_repeat(stream);
    if (stream->is_in_repeat) {
        finish_open(stream);
        return;
    }
    begin_trace(stream, title);
    stream->open->has_title = true;
}

/* The trace that a register line is about, or NULL for one that is only repeated. */
static struct call_trace *owner_of_pc(struct log_stream *stream, const struct log_match *pc)
{
    struct call_trace *next = pending_next(&stream->pending);
    bool awaits_pc = next && next->has_task_line && !next->frames.count;
    if (stream->is_after_end)
        return awaits_pc ? next : NULL;
    if (!stream->open || stream->open->is_complete)
        return next ? next : pending_add(&stream->pending, new_report(stream, pc));

    /* Two CPUs print at once: one its frames, and one its headers. */
    bool follows_header = stream->previous == ROLE_HEADER || stream->previous == ROLE_PC;
    return next && (follows_header || (awaits_pc && stream->pending.fresh)) ? next : stream->open;
}

static void read_pc(struct log_stream *stream, const struct log_match *pc)
{
    struct call_trace *trace = owner_of_pc(stream, pc);
    if (trace)
        call_trace_add_pc(trace, sink_of(stream), pc);
}

static void read_user_pc(struct log_stream *stream, const struct log_match *pc)
{
    (void)pc;
    /* Straight after a header, the line belongs to that report and not to the open trace. */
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

static void read_frame(struct log_stream *stream, const struct log_match *frame)
{
    if (stream->previous == ROLE_SKIP_NEXT || stream->is_in_repeat)
        return;
    if (stream->previous == ROLE_PC_FOLLOWS) {
        read_pc(stream, frame);
        return;
    }

    struct recent_lines *recent = &stream->host->assembly->recent;
    if (stream->open && call_trace_ends_before(stream->open, sink_of(stream), recent, frame))
        finish_open(stream);
    if (begins_untitled_trace(stream, frame)) {
        begin_trace(stream, frame);
    } else if (!stream->open || !call_trace_takes(stream->open, frame)) {
        finish_open(stream);
        stream->open = stream->interrupted;
        stream->interrupted = NULL;
    }
    if (stream->open) {
        call_trace_add_frame(stream->open, sink_of(stream), frame);
        stream->is_after_end = false;
    } else if (log_match_text(frame, "function").len) {
        sink_note(sink_of(stream), &stray);
    }
}

/* Drivers' messages name functions too, so a line of unknown shape is noted only among frames. */
static void read_odd_frame(struct log_stream *stream, const struct log_match *frame)
{
    const struct call_trace *open = stream->open;
    const struct call_trace *next = pending_next_if_fresh(&stream->pending);
    bool starts_saved_stack = next && next->needs_no_title && next->kind == REPORT_OTHER;
    bool is_in_trace = open && (open->is_in_task_stack || (!open->is_complete && !next));
    if (frame->rule->role == ROLE_DAMAGED_FRAME)
        sink_note(sink_of(stream), &damaged);
    else if (starts_saved_stack || is_in_trace)
        sink_note(sink_of(stream), &unread);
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

static void read_stack_change(struct log_stream *stream, const struct log_match *change)
{
    struct str name = log_match_text(change, "stack");
    if (stands_for_title(stream, change))
        read_title(stream, change);
    if (!stream->open)
        return;
    if (change->rule->role == ROLE_STACK_OPENS)
        call_trace_open_stack(stream->open, name);
    else if (str_equal(name, STR("TASK")))
        finish_open(stream);
    else
        call_trace_close_stack(stream->open, sink_of(stream), name);
}

static void read_lone_fault(struct log_stream *stream, const struct log_match *match)
{
    struct call_trace *fault = new_report(stream, match);
    call_trace_read_header(fault, sink_of(stream), match);
    fault->is_traceless = true;
    log_host_add_trace(stream->host, fault);
}

/* A pending report is kept: arm64 up to 4.13 ends a WARNING first, and then prints its trace. */
static void read_end(struct log_stream *stream, const struct log_match *end)
{
    finish_open(stream);
    pending_drop_optional(&stream->pending);
    stream->is_after_end = true;
    if (end->rule->kind != REPORT_PANIC)
        return;
    if (!stream->host->is_in_panic)
        read_lone_fault(stream, end);
    stream->host->is_in_panic = false;
}

/* A line about locks comes after the waiter's trace, whose end may not be marked. */
static void read_lock_line(struct log_stream *stream, const struct log_match *match)
{
    if (stream->open && is_of_blocked_task(stream->open) && !stream->open->is_in_task_stack)
        finish_open(stream);
    log_host_read_lock(stream->host, match);
}

static void read_boot(struct log_stream *stream, const struct log_match *banner)
{
    (void)banner;
    log_stream_flush(stream);
}

/* A role with no row only tells how to read the next line. */
static const struct {
    void (*read)(struct log_stream *stream, const struct log_match *match);
    bool is_aside; /* the next line is read as if this one were not there */
} roles[LINE_ROLES] = {
    [ROLE_HEADER] = {read_header},
    [ROLE_TITLE] = {read_title},
    [ROLE_FRAME] = {read_frame},
    [ROLE_PC] = {read_pc},
    [ROLE_USER_PC] = {read_user_pc},
    [ROLE_STACK_OPENS] = {read_stack_change},
    [ROLE_STACK_CLOSES] = {read_stack_change},
    [ROLE_END] = {read_end},
    [ROLE_BOOT] = {read_boot},
    [ROLE_DAMAGED_FRAME] = {read_odd_frame, .is_aside = true},
    [ROLE_ODD_FRAME] = {read_odd_frame, .is_aside = true},
    [ROLE_LONE_FAULT] = {read_lone_fault, .is_aside = true},
    [ROLE_LOCK_OWNER] = {read_lock_line, .is_aside = true},
    [ROLE_LOCK_HOLDER] = {read_lock_line, .is_aside = true},
    [ROLE_HELD_LOCK] = {read_lock_line, .is_aside = true},
    [ROLE_NO_FRAME] = {.is_aside = true},
};

void log_stream_read(struct log_stream *stream, const struct log_match *match)
{
    enum line_role role = match->rule->role;
    if (!roles[role].is_aside && !stream->host->is_in_order)
        order_check_read(&stream->order, stream->host, stream->previous, match);
    if (roles[role].read)
        roles[role].read(stream, match);
    if (!roles[role].is_aside)
        stream->previous = role;
    if (role == ROLE_FRAME || role == ROLE_TITLE || role == ROLE_STACK_CLOSES)
        stream->last_trace_line = sink_of(stream)->at.line;
}
