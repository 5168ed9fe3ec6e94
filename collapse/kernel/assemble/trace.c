#include "collapse/kernel/assemble/trace.h"

/* What ends a stack from /proc up to 5.1. */
#define LAST_ADDRESS UINT64_MAX

/* Even a slow serial console prints a frame sooner after the last. */
#define MAX_FRAME_DELAY NS_PER_SECOND

static const struct note_kind omission = {
    "omission", "within a call trace, whose two sides are joined",
    "the frames that meet there may not call each other; use the whole log"};

/* Name prefixes of the functions that have no caller, and of those that print a stack. */
static const char *const entry_points[] = {
    "entry_SYSCALL",      "entry_SYSENTER",         "system_call_fastpath",
    "ret_from_fork",      "ret_fast_syscall",       "el0t_64_sync",
    "el0t_64_irq",        "secondary_startup_64",   "common_startup_64",
    "el0t_32_sync",       "ret_from_kernel_thread", "entry_INT80",
    "__primary_switched", "__secondary_switched",   NULL,
};
static const char *const stack_printers[] = {"unwind_backtrace", "dump_backtrace", "show_stack",
                                             NULL};

static bool is_among(struct str function, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (str_first(function) == **prefixes && str_starts_with(function, str_from(*prefixes)))
            return true;
    }
    return false;
}

struct call_trace *call_trace_create(enum report_kind kind)
{
    struct call_trace *trace = memory_new(1, sizeof *trace);
    trace->kind = kind;
    trace->release = trace->order = trace->gfp = NO_NAME;
    trace->cpu = trace->pid = trace->seconds = NO_NUMBER;
    trace->size = trace->page_order = trace->pages = trace->times = NO_NUMBER;
    trace->may_lack_trace = true;
    return trace;
}

void call_trace_destroy(struct call_trace *trace)
{
    while (trace) {
        struct call_trace *owner = trace->owner;
        array_deinit(&trace->frames);
        buffer_deinit(&trace->header);
        buffer_deinit(&trace->line_above);
        free(trace);
        trace = owner;
    }
}

/* A name cut at 15 bytes may end in a blank, which a task line's padding hides. */
static struct str comm_of(const struct log_match *header)
{
    return str_trim_end(log_match_text(header, "comm"));
}

bool call_trace_takes_header(const struct call_trace *trace, const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (!(rule->joins & KIND_BIT(trace->kind)) || (trace->needs_no_title && !rule->needs_no_title))
        return false;

    /* Old kernels and arm32 name the task twice. */
    uint64_t pid = log_match_decimal(header, "pid");
    if (trace->has_task_line)
        return rule->is_task_line && pid == trace->pid;
    if (trace->page_order != NO_NUMBER)
        return false;
    if (pid != NO_NUMBER && trace->pid != NO_NUMBER)
        return pid == trace->pid;

    /* A name that starts its line may have gained some of a prefix, or lost its first word. */
    struct str known = str_from(trace->comm);
    struct str comm = comm_of(header);
    return !known.len || str_ends_with(known, comm) ||
           (str_eat_suffix(&comm, known) && str_last(comm) == ' ');
}

static void read_number(uint64_t *number, const struct log_match *header, const char *field)
{
    uint64_t given = log_match_decimal(header, field);
    if (given != NO_NUMBER)
        *number = given;
}

void call_trace_set_comm(struct call_trace *trace, struct str comm)
{
    if (comm.len > MAX_COMM)
        comm = str_skip(comm, comm.len - MAX_COMM);
    memcpy(trace->comm, comm.data, comm.len);
    trace->comm[comm.len] = '\0';
}

void call_trace_read_header(struct call_trace *trace, struct sink *sink,
                            const struct log_match *header)
{
    const struct log_rule *rule = header->rule;
    if (rule->kind < trace->kind)
        trace->kind = rule->kind;
    trace->has_task_line |= rule->is_task_line;
    trace->may_lack_trace &= rule->may_lack_trace;
    trace->task_follows |= rule->task_follows;
    trace->needs_no_title |= rule->needs_no_title;

    /* Old state lines cut the name short, so a longer one from an earlier header stays. */
    if (!str_starts_with(str_from(trace->comm), comm_of(header)))
        call_trace_set_comm(trace, comm_of(header));
    read_number(&trace->cpu, header, "cpu");
    read_number(&trace->pid, header, "pid");
    read_number(&trace->seconds, header, "seconds");
    read_number(&trace->size, header, "size");
    read_number(&trace->page_order, header, "page_order");
    read_number(&trace->pages, header, "pages");
    read_number(&trace->times, header, "times");
    if (trace->order == NO_NAME)
        trace->order = log_match_name(header, sink, "order");
    if (trace->gfp == NO_NAME)
        trace->gfp = log_match_name(header, sink, "gfp");
}

static enum frame_grade grade_of(const struct log_match *frame)
{
    if (!log_match_text(frame, "function").len)
        return GRADE_ADDRESS;
    bool is_guess = log_match_text(frame, "guess").len || log_match_text(frame, "doubt").len;
    return is_guess ? GRADE_GUESS : GRADE_RELIABLE;
}

bool call_trace_takes(const struct call_trace *trace, const struct log_match *frame)
{
    return !trace->is_complete || grade_of(frame) != GRADE_RELIABLE ||
           is_among(log_match_text(frame, "function"), entry_points);
}

/* A stack from /proc has no header and no time, and no other line between its frames. */
static bool is_from_proc(const struct call_trace *trace, const struct log_match *frame)
{
    return !trace->has_title && !trace->has_task_line && trace->kind == REPORT_OTHER &&
           !trace->needs_no_title && trace->time.uptime == NO_TIME &&
           trace->time.of_day == NO_TIME && frame->rule->needs_no_title &&
           !log_match_text(frame, "callee").len;
}

/* A paste may have put a blank line after every line, which is no gap. */
static bool follows_gap(const struct call_trace *trace, const struct recent_lines *recent,
                        uint64_t line)
{
    if (trace->line_step)
        return line - trace->last_line > trace->line_step;
    return line - trace->last_line > (recent_lines_before(recent, line).len ? 1 : 2);
}

static bool is_late(const struct call_trace *trace, const struct log_line *line)
{
    return trace->last_uptime != NO_TIME && line->time.uptime != NO_TIME &&
           llabs(line->time.uptime - trace->last_uptime) > MAX_FRAME_DELAY;
}

static bool repeats_first_function(const struct call_trace *trace, const struct sink *sink,
                                   const struct log_match *frame)
{
    array_for_each(first, &trace->frames) {
        if (first->grade == GRADE_RELIABLE && !first->is_pc)
            return str_equal(sink_text(sink, first->function), log_match_text(frame, "function"));
    }
    return false;
}

bool call_trace_ends_before(const struct call_trace *trace, struct sink *sink,
                            struct recent_lines *recent, const struct log_match *frame)
{
    if (!trace->last_line || !follows_gap(trace, recent, sink->at.line))
        return false;
    unsigned marks = recent_lines_marks(recent, trace->last_line);
    if (is_from_proc(trace, frame) || (marks & MARK_CODE_FENCE))
        return true;

    /* A console's prompt brings blank lines into a trace too. */
    if (marks && (is_late(trace, &frame->line) || repeats_first_function(trace, sink, frame)))
        return true;
    if ((marks & MARK_OMISSION) && call_trace_takes(trace, frame))
        sink_note(sink, &omission);
    return false;
}

static struct log_frame read_frame(struct sink *sink, const struct log_match *match)
{
    enum frame_grade grade = grade_of(match);
    return (struct log_frame){
        .grade = grade,
        .function = log_match_name(match, sink, "function"),
        .module = log_match_name(match, sink, "module"),
        .offset = log_match_hex(match, grade == GRADE_ADDRESS ? "address" : "offset"),
    };
}

static void push(struct call_trace *trace, struct sink *sink, struct log_frame frame)
{
    bool has_name = frame.function != NO_NAME;
    trace->bytes += (has_name ? sink_text(sink, frame.function).len : 3) + 1;
    if (trace->bytes > MAX_LINE) {
        sink_fail(sink, STATUS_FAILED, LONG_STACK_MESSAGE);
        return;
    }
    array_push(&trace->frames, frame);
    if (frame.grade == GRADE_RELIABLE)
        trace->last_reliable = trace->frames.count;
}

/* The last reliable frame if it is in this function, else NULL. */
static struct log_frame *last_if_in(const struct call_trace *trace, name_id function)
{
    if (!trace->last_reliable)
        return NULL;
    struct log_frame *last = &trace->frames.items[trace->last_reliable - 1];
    return last->function == function ? last : NULL;
}

/*
 * arm32's "callee from function". The callee is the function of the line before, but in the first
 * line and where an interrupt struck it.
 */
static void add_callee(struct call_trace *trace, struct sink *sink, const struct log_match *match)
{
    name_id callee = log_match_name(match, sink, "callee");
    if (callee == NO_NAME)
        return;
    struct log_frame *named = last_if_in(trace, callee);
    name_id module = log_match_name(match, sink, "callee_module");
    if (named)
        named->is_listed_again = false;
    else
        push(trace, sink, (struct log_frame){GRADE_RELIABLE, callee, module, .offset = NO_NUMBER});
}

void call_trace_add_frame(struct call_trace *trace, struct sink *sink,
                          const struct log_match *frame)
{
    if (!trace->line_step && trace->last_line)
        trace->line_step = sink->at.line - trace->last_line;
    trace->last_line = sink->at.line;
    trace->last_uptime = frame->line.time.uptime;
    add_callee(trace, sink, frame);
    trace->has_addresses = frame->rule->needs_no_title;
    struct log_frame next = read_frame(sink, frame);
    if (next.grade == GRADE_ADDRESS && next.offset == LAST_ADDRESS && !trace->has_title)
        trace->is_complete = true;
    if (next.grade == GRADE_RELIABLE) {
        trace->stack_has_frames = true;
        trace->is_complete |= is_among(sink_text(sink, next.function), entry_points);
        struct log_frame *pc = last_if_in(trace, next.function);
        if (pc && pc->is_listed_again) {
            pc->is_listed_again = false;
            return;
        }
    }
    push(trace, sink, next);
}

void call_trace_add_pc(struct call_trace *trace, struct sink *sink, const struct log_match *pc)
{
    struct log_frame next = read_frame(sink, pc);
    next.is_pc = true;
    next.is_listed_again = pc->rule->is_listed_again;

    const struct log_frame *last = last_if_in(trace, next.function);
    if (next.grade == GRADE_RELIABLE && !(last && last->is_pc))
        push(trace, sink, next);
}

void call_trace_open_stack(struct call_trace *trace, struct str name)
{
    trace->is_in_task_stack |= str_equal(name, STR("TASK"));
    trace->is_in_other_exception = str_first(name) == '#';
    trace->stack_has_frames = false;
}

void call_trace_close_stack(struct call_trace *trace, struct sink *sink, struct str name)
{
    bool is_irq = str_ends_with(name, STR("IRQ")) || str_equal(name, STR("EOI"));
    bool is_nmi = str_equal(name, STR("NMI")) ||
                  (str_equal(name, STR("EOE")) && !trace->is_in_other_exception);
    if ((is_irq || is_nmi) && trace->stack_has_frames) {
        name_id marker = sink_name(sink, is_irq ? STR(IRQ_STACK_FRAME) : STR(NMI_STACK_FRAME));
        push(trace, sink, (struct log_frame){GRADE_MARKER, marker, NO_NAME, .offset = NO_NUMBER});
    }
    trace->stack_has_frames = false;
}

/*
 * show_regs() on arm32 prints the interrupted function's registers, but then its own stack, which
 * has that function further down. The function is drawn only there.
 */
static bool leads_with_misplaced_pc(const struct call_trace *trace, const struct sink *sink)
{
    const struct log_frame *frames = trace->frames.items;
    if (trace->frames.count < 2 || !frames[0].is_listed_again || frames[1].function == NO_NAME ||
        !is_among(sink_text(sink, frames[1].function), stack_printers))
        return false;
    for (size_t i = 2; i < trace->frames.count; i++) {
        if (frames[i].grade == GRADE_RELIABLE && frames[i].function == frames[0].function)
            return true;
    }
    return false;
}

void call_trace_complete(struct call_trace *trace, const struct sink *sink)
{
    if (leads_with_misplaced_pc(trace, sink))
        trace->frames.items[0].grade = GRADE_GUESS;

    /* page_owner_sort prints the task of only one of the records that it has merged. */
    if (trace->times != NO_NUMBER && trace->times > 1) {
        trace->comm[0] = '\0';
        trace->pid = NO_NUMBER;
    }
}
