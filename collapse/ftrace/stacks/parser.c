#include "collapse/ftrace/stacks/parser.h"

#include "collapse/ftrace/columns.h"
#include "collapse/ftrace/event.h"
#include "collapse/ftrace/loss.h"
#include "collapse/ftrace/stacks/frame.h"
#include "collapse/ftrace/stacks/pairing.h"
#include "collapse/signatures.h"

enum state {
    BETWEEN_STACKS,
    IN_STACK,
    AFTER_BLANK_LINE, /* the stack goes on only with an arrow */
};

struct parser {
    const struct tracecmd_settings *settings;
    struct sink *sink;
    struct prefix_memo memo;
    struct prefix_memo columns_memo;
    struct pairing pairing;
    bool keeps_events;

    enum state state;
    struct buffer *frames; /* of the open stack; NULL if it is left out */

    bool has_loss_total;
    bool has_seen_trace;
    bool has_seen_user_stack;
};

static const struct note_kind stray_frame = {"frame", "left out for having no <stack trace> line"};
static const struct note_kind unwanted_user_stack = {"user stack", "left out",
                                                     "--user_stack keeps them"};
static const struct note_kind no_task = {"stack", "with no task", "set options/context-info"};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->settings = settings;
    parser->sink = sink;
    parser->keeps_events = fold_needs_event(settings) || parser->settings->user_stack ||
                           parser->settings->waiting.off_cpu || sink_keeps_times(sink);
    fold_init(&parser->pairing.builder, settings, sink);
    return parser;
}

static void close_stack(struct parser *parser)
{
    if (parser->frames)
        pairing_close_stack(&parser->pairing);
    parser->frames = NULL;
    parser->state = BETWEEN_STACKS;
}

static void open_stack(struct parser *parser, const struct trace_prefix *prefix,
                       enum stack_kind kind)
{
    const struct tracecmd_settings *settings = parser->settings;
    parser->state = IN_STACK;
    parser->has_seen_trace = true;
    parser->has_seen_user_stack |= kind == USER_STACK;
    parser->sink->records++;
    if (kind == USER_STACK && !settings->user_stack) {
        sink_note(parser->sink, &unwanted_user_stack);
        return;
    }
    if (!prefix->task.pid.len && (settings->process_name || settings->no_pid))
        sink_note(parser->sink, &no_task);
    parser->frames = pairing_open_stack(&parser->pairing, prefix, kind);
}

static inline void take_frame(struct parser *parser, struct str frame)
{
    if (parser->state == BETWEEN_STACKS) {
        sink_note(parser->sink, &stray_frame);
        return;
    }
    parser->state = IN_STACK;
    if (!parser->frames)
        return;
    if (parser->frames->len + frame.len > MAX_LINE) {
        sink_fail(parser->sink, STATUS_FAILED, LONG_STACK_MESSAGE);
        return;
    }
    buffer_add(parser->frames, frame);
    buffer_add_byte(parser->frames, '\n');
}

/*
 * "<stack trace>" and "<user stack trace>" from the kernel. trace-cmd names the record, and then
 * prints either such a title or the first frame: "user_stack:    => 0x4017b2".
 */
static bool take_stack_title(struct parser *parser, const struct trace_prefix *prefix,
                             struct str text)
{
    if (str_eat_prefix(&text, STR("kernel_stack:")) || str_eat_prefix(&text, STR("<stack trace")))
        open_stack(parser, prefix, KERNEL_STACK);
    else if (str_eat_prefix(&text, STR("user_stack:")) ||
             str_eat_prefix(&text, STR("<user stack trace")))
        open_stack(parser, prefix, USER_STACK);
    else
        return false;

    skip_padding(&text);
    if (frame_take_arrow(&text))
        take_frame(parser, text);
    else if (str_contains(text, STR("caller=ARRAY[")))
        sink_fail(parser->sink, STATUS_MISUSE,
                  "the stacks are printed as raw bytes; run trace-cmd report without -R");
    return true;
}

static void take_event(struct parser *parser, const struct trace_prefix *prefix, struct str text)
{
    /* function_graph traces the unwinder too, between an event and its stack. */
    if (str_starts_with(text, STR("funcgraph_e")) || str_starts_with(text, STR("fgraph_retaddr_")))
        return;
    if (parser->keeps_events)
        pairing_add_event(&parser->pairing, prefix, text);

    /* A synthetic event brings its own: "wait: pid=7 delta=90 stack=STACK:". */
    if (str_ends_with(text, STR("=STACK:")))
        open_stack(parser, prefix, KERNEL_STACK);
}

/* Under function_graph, the kernel prints an event as a comment between the calls. */
static bool take_graph_line(struct parser *parser, struct str line)
{
    struct trace_prefix prefix;
    struct str duration;
    if (!columns_take(&parser->columns_memo, &line, &prefix, &duration))
        return false;
    skip_padding(&line);
    if (str_eat_prefix(&line, STR("/* "))) {
        str_eat_suffix(&line, STR(" */"));
        take_event(parser, &prefix, line);
    }
    return true;
}

static void take_loss(struct parser *parser, const struct loss *loss)
{
    loss_note(loss, &parser->has_loss_total, parser->sink);
    pairing_break(&parser->pairing, loss->instance, loss->cpu);
    pairing_break(&parser->pairing, STR(""), NO_CPU);
    if (parser->settings->waiting.off_cpu)
        sched_queue_add_loss(&parser->pairing.builder.queue);
}

static void end_trace(struct parser *parser)
{
    parser->has_loss_total = false;
    pairing_end_file(&parser->pairing);
    if (parser->settings->waiting.off_cpu)
        sched_queue_end_trace(&parser->pairing.builder.queue);
}

/* With context-info off no line has a prefix, and an excerpt may begin in the middle of one. */
static void take_line_without_prefix(struct parser *parser, struct str line)
{
    const struct trace_prefix none = {.cpu = NO_CPU};
    struct loss loss;
    struct trace_event event;
    if (loss_parse(line, &loss)) {
        take_loss(parser, &loss);
    } else if (prefix_is_title(line)) {
        end_trace(parser); /* `cat` has joined another to it */
    } else if (str_last(line) == '>' && str_contains(line, STR("stack trace"))) {
        take_stack_title(parser, &none, str_skip(line, str_find_last_byte(line, '<')));
    } else if (!prefix_is_heading(line)) {
        if (!take_graph_line(parser, line) && event_parse(str_trim_start(line), &event))
            take_event(parser, &none, str_trim_start(line));
    }
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    line = unwrap(line);

    /* A task's name may start with an arrow, but then its line has a colon too. */
    struct str frame = line;
    bool has_arrow = frame_take_arrow(&frame);
    struct trace_prefix prefix;
    bool may_have_prefix = !has_arrow || str_find_byte(frame, ':') != STR_NOWHERE;
    size_t prefix_len = may_have_prefix ? prefix_parse(&parser->memo, line, &prefix) : 0;
    if (prefix_len) {
        close_stack(parser);
        parser->has_seen_trace = true;
        if (!take_stack_title(parser, &prefix, str_skip(line, prefix_len)))
            take_event(parser, &prefix, str_skip(line, prefix_len));
    } else if (has_arrow || (parser->state == IN_STACK && frame_is_bare(line))) {
        take_frame(parser, frame);
    } else if (line.len) {
        close_stack(parser);
        take_line_without_prefix(parser, line);
    } else if (parser->state == IN_STACK) {
        parser->state = AFTER_BLANK_LINE;
    }
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    close_stack(parser);
    end_trace(parser);
}

static void finish(void *state)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    const struct tracecmd_settings *settings = parser->settings;
    bool is_advised = settings->waiting.off_cpu || settings->page_order || settings->weight_field;
    if (parser->has_seen_trace && !sink->records && !is_advised)
        notes_remark(&sink->notes,
                     "to record stacks, use trace-cmd record -T (for a function, -l NAME "
                     "--func-stack) or set options/stacktrace (func_stack_trace)");
    if (sink->records && parser->settings->user_stack && !parser->has_seen_user_stack)
        notes_remark(&sink->notes, "the input has no user stacks; set options/userstacktrace "
                                   "(trace-cmd record -O userstacktrace)");
    if (parser->settings->offset && parser->pairing.builder.leaves.count &&
        !parser->pairing.builder.has_seen_offset)
        notes_remark(
            &sink->notes,
            "the input has no offsets; set options/sym-offset (trace-cmd report -O offset)");
}

static void destroy(void *state)
{
    struct parser *parser = state;
    end_of_file(parser); /* a failure ends the run in mid-file */
    fold_deinit(&parser->pairing.builder);
    free(parser);
}

const struct format ftrace_format = {
    .signature = &ftrace_signature,
    .record = "stack",
    .settings_size = sizeof(struct tracecmd_settings),
    .wrong_text = "no line is an ftrace event or starts a stack trace; give the output of "
                  "`trace-cmd report` or tracefs's `trace`, or try collapse-guess",
    .create = create,
    .line = parse_line,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
