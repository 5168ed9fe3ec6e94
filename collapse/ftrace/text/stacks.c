/*
 * Reads tracepoints and stacks. A stack is a title, and a line for each frame, innermost first:
 *
 *     sh-5  [001] .....  7.827299: <stack trace>
 *      => __alloc_pages+0x93/0xd0
 */
#include <inttypes.h>

#include "collapse/ftrace/text/reader.h"
#include "collapse/ftrace/text/tracepoint.h"
#include "collapse/waiting/sched_text.h"
#include "common/base/memo.h"

/* With their offsets, stacks have far more texts than folded lines, so the memo has a limit. */
#define MAX_MEMO_BYTES ((size_t)16 << 20)

#define RAW_FIELDS_ADVICE "print without trace-cmd report -R or options/fields"

/* A frame with no arrow: a name, and any offset, module and address. */
#define BARE_FRAME                                                                                 \
    "^\\s*+(?:\\[FTRACE TRAMPOLINE\\]|[\\w.$]++(?:\\+0x\\w*+(?:/0x\\w*+)?)?(?: \\[\\w++\\])?)"     \
    "(?:\\s++[<(][0-9a-f]++[>)])?$"

enum stack_state {
    BETWEEN_STACKS,
    IN_STACK,
    AFTER_BLANK_LINE, /* the stack goes on only if the next frame has an arrow */
};

struct stack_reader {
    struct text_reader text;
    struct pattern *bare_frame;
    struct buffer name;

    enum stack_state state;
    struct trace_event stack; /* the open one, which is pushed after its last frame */
    struct buffer lines;      /* its frames so far, with no arrows */

    /* Stacks repeat, so the lines of each are parsed only once. */
    MEMO(stack_id) known;
    struct frame_list frames;

    bool has_frames;
    bool has_offsets;
    bool has_readable_switch; /* in this trace */
    bool has_unreadable_switch;
};

static const struct note_kind stray_frame = {"frame", "left out for having no <stack trace> line"};
static const struct note_kind unreadable = {
    "event", "of the scheduler left out for having no fields that can be read", RAW_FIELDS_ADVICE};

void *stack_reader_create(struct trace_stage *stage)
{
    struct stack_reader *reader = text_reader_create(stage, sizeof *reader);
    reader->bare_frame = pattern_builtin(BARE_FRAME);
    reader->known.keys.max_bytes = MAX_MEMO_BYTES;
    return reader;
}

/* Removes the arrow from " => f+0x93/0xd0". False, and no change, if there is none. */
static inline bool take_arrow(struct str *line)
{
    struct str rest = str_trim_start(*line);
    if (!str_eat_prefix(&rest, STR("=>")))
        return false;
    *line = rest;
    return true;
}

/* "<00000000004017b2>" from the kernel, "(ffffffffaf1724e3)" from trace-cmd. */
static bool parse_bracketed_address(struct str word, uint64_t *address)
{
    bool is_bracketed = (str_first(word) == '<' && str_last(word) == '>') ||
                        (str_first(word) == '(' && str_last(word) == ')');
    return is_bracketed && str_hex_to_u64(str_slice(word, 1, word.len - 1), address);
}

/* "0x4019ee", or a whole pointer with no "0x", for which trace-cmd found no symbol. */
static bool parse_address(struct str word, uint64_t *address)
{
    if (str_eat_prefix(&word, STR("0x")) || word.len == 8 || word.len == 16 ||
        str_equal(word, STR("0")))
        return str_hex_to_u64(word, address);
    return parse_bracketed_address(word, address);
}

static struct str without_address(struct str frame)
{
    struct str rest = frame;
    uint64_t address;
    bool has_both = parse_bracketed_address(str_take_last_word(&rest), &address) && rest.len;
    return has_both ? str_trim_end(rest) : frame;
}

/* The name of the frame after an arrow. Empty for the addresses 0 and -1, which pad a stack. */
static struct str name_frame(struct stack_reader *reader, struct str frame)
{
    frame = without_address(str_trim(frame));
    if (str_equal(frame, STR("(nil)")) || str_equal(frame, STR("??"))) /* both are address 0 */
        return (struct str){0};
    uint64_t address;
    if (parse_address(frame, &address)) {
        reader->name.len = 0;
        if (address && address != UINT64_MAX)
            buffer_printf(&reader->name, "0x%" PRIx64, address);
        return buffer_str(&reader->name);
    }
    if (!is_in_symbol(str_first(frame)))
        return frame;                          /* "[FTRACE TRAMPOLINE]", "/bin/loadgen[+0xdab]" */
    struct str symbol = str_take_word(&frame); /* "f+0x9e/0x2d0", less " [ext4]" */
    return str_take_until(&symbol, reader->text.stage->needs.offsets ? '/' : '+');
}

static stack_id find_stack(struct stack_reader *reader)
{
    struct sink *sink = reader->text.sink;
    struct str lines = buffer_str(&reader->lines);
    bool is_new;
    stack_id *stack = memo_get(&reader->known, lines, &is_new);
    if (!is_new)
        return *stack;

    reader->has_offsets |= str_contains(lines, STR("+0x"));
    frame_list_clear(&reader->frames);
    while (lines.len) {
        struct str name = name_frame(reader, str_take_until(&lines, '\n'));
        if (name.len)
            frame_list_push(&reader->frames, sink, sink_name(sink, name));
    }
    *stack = sink_push_frames(sink, EMPTY_STACK, &reader->frames);
    reader->has_frames |= *stack != EMPTY_STACK;
    return *stack;
}

static void close_stack(struct stack_reader *reader)
{
    if (reader->state == BETWEEN_STACKS)
        return;
    reader->state = BETWEEN_STACKS;
    struct trace_stage *stage = reader->text.stage;
    bool is_needed = reader->stack.kind == TRACE_KERNEL_STACK || stage->needs.user_stacks;
    reader->stack.stack = is_needed ? find_stack(reader) : EMPTY_STACK;
    stage->take(stage, &reader->stack);
}

/* `title` has the origin and the stamp of the stack. */
static void open_stack(struct stack_reader *reader, const struct trace_event *title,
                       enum trace_event_kind kind)
{
    reader->state = IN_STACK;
    reader->stack = (struct trace_event){kind, title->origin, title->stamp};
    reader->stack.line = reader->text.sink->at.line;
    reader->lines.len = 0;
}

static inline void add_frame(struct stack_reader *reader, struct str frame)
{
    if (reader->state == BETWEEN_STACKS) {
        sink_note(reader->text.sink, &stray_frame);
    } else if (reader->lines.len + frame.len > MAX_LINE) {
        sink_fail(reader->text.sink, STATUS_FAILED, LONG_STACK_MESSAGE);
    } else {
        reader->state = IN_STACK;
        buffer_add(&reader->lines, frame);
        buffer_add_byte(&reader->lines, '\n');
    }
}

/*
 * "<stack trace>" and "<user stack trace>" from the kernel. trace-cmd names the record, and then
 * prints either such a title or the first frame: "user_stack:    => 0x4017b2".
 */
static bool read_stack_title(struct stack_reader *reader, const struct trace_event *event,
                             struct str text)
{
    if (str_eat_prefix(&text, STR("kernel_stack:")) || str_eat_prefix(&text, STR("<stack trace")))
        open_stack(reader, event, TRACE_KERNEL_STACK);
    else if (str_eat_prefix(&text, STR("user_stack:")) ||
             str_eat_prefix(&text, STR("<user stack trace")))
        open_stack(reader, event, TRACE_USER_STACK);
    else
        return false;

    skip_padding(&text);
    if (take_arrow(&text))
        add_frame(reader, text);
    else if (str_last(text) == ']' && str_contains(text, STR("caller=ARRAY[")))
        sink_fail(reader->text.sink, STATUS_MISUSE,
                  "the stacks are printed as raw bytes; run trace-cmd report without -R");
    return true;
}

static struct sched_change read_sched_change(struct stack_reader *reader,
                                             const struct printed_event *printed)
{
    struct sched_change change = {sched_event_kind(printed->name)};
    if (change.kind == TASK_OTHER)
        return change;
    struct sched_fields fields;
    if (!sched_fields_parse(change.kind, printed->fields, &fields)) {
        sink_note(reader->text.sink, &unreadable);
        reader->has_unreadable_switch |= change.kind == TASK_SWITCH;
        return change;
    }
    reader->has_readable_switch |= change.kind == TASK_SWITCH;
    change.is_readable = true;
    change.state = fields.state;
    change.prev = columns_task(&reader->text.columns, fields.prev.tid, fields.prev.comm);
    change.other = columns_task(&reader->text.columns, fields.other.tid, fields.other.comm);
    return change;
}

static name_id name_event(struct stack_reader *reader, const struct printed_event *printed)
{
    if (printed->name.len && !printed->family.len)
        return sink_name(reader->text.sink, printed->name);
    buffer_set(&reader->name, printed->family);
    buffer_add(&reader->name, printed->name.len ? printed->name : STR("[unknown event]"));
    return sink_name(reader->text.sink, buffer_str(&reader->name));
}

/* `event` has the origin and the stamp of the tracepoint. */
static void read_tracepoint(struct stack_reader *reader, struct trace_event event, struct str text)
{
    /* function_graph traces the unwinder too, so calls stand between an event and its stack. */
    if (str_starts_with(text, STR("funcgraph_e")) || str_starts_with(text, STR("fgraph_retaddr_")))
        return;
    struct printed_event printed;
    printed_event_parse(text, &printed);
    struct tracepoint point = {
        .name = name_event(reader, &printed),
        .function = printed.function.len ? sink_name(reader->text.sink, printed.function) : NO_NAME,
        .record = &printed,
        .read_number = printed_event_number,
        .read_flags = printed_event_field,
    };
    if (reader->text.stage->needs.scheduler)
        point.sched = read_sched_change(reader, &printed);
    event.kind = TRACE_POINT;
    event.point = &point;
    text_push(&reader->text, &event);

    /* A synthetic event has its stack in a field: "wait: pid=7 delta=90 stack=STACK:". */
    if (str_ends_with(text, STR("=STACK:")))
        open_stack(reader, &event, TRACE_KERNEL_STACK);
}

/* Under function_graph, the kernel prints a tracepoint as a comment between the calls. */
static bool read_graph_line(struct stack_reader *reader, struct str line)
{
    struct trace_event event = {0};
    struct str duration;
    if (!columns_take_graph(&reader->text.columns, &line, &event, &duration))
        return false;
    skip_padding(&line);
    if (str_eat_prefix(&line, STR("/* "))) {
        str_eat_suffix(&line, STR(" */"));
        read_tracepoint(reader, event, line);
    }
    return true;
}

static void end_trace(struct stack_reader *reader, bool ends_file)
{
    if (reader->has_unreadable_switch && !reader->has_readable_switch)
        sink_fail(reader->text.sink, STATUS_MISUSE,
                  "no sched_switch has fields that can be read; " RAW_FIELDS_ADVICE);
    reader->has_readable_switch = reader->has_unreadable_switch = false;
    text_end_trace(&reader->text, ends_file);
}

/* With context-info off no line has a prefix, and an excerpt may begin in the middle of one. */
static void read_line_without_prefix(struct stack_reader *reader, struct str line)
{
    const struct trace_event bare = {.origin = NO_ORIGIN};
    enum text_role role = text_read_other(&reader->text, line);
    if (role == TEXT_TITLE)
        end_trace(reader, false);
    else if (str_last(line) == '>' && str_contains(line, STR("stack trace")))
        read_stack_title(reader, &bare, str_skip(line, str_find_last_byte(line, '<')));
    else if (role == TEXT_UNKNOWN && !read_graph_line(reader, line) &&
             printed_event_parse(str_trim_start(line), &(struct printed_event){0}))
        read_tracepoint(reader, bare, str_trim_start(line));
}

static bool read_prefixed_line(struct stack_reader *reader, struct str line)
{
    struct trace_event event = {0};
    if (!columns_take_prefix(&reader->text.columns, &line, &event))
        return false;
    close_stack(reader);
    if (!read_stack_title(reader, &event, line))
        read_tracepoint(reader, event, line);
    return true;
}

void stack_reader_line(void *state, struct str line)
{
    struct stack_reader *reader = state;
    line = unwrap(line);

    /* A task's name may start with an arrow, but then its line has a colon too. */
    struct str frame = line;
    bool has_arrow = take_arrow(&frame);
    bool may_have_prefix = !has_arrow || str_find_byte(frame, ':') != STR_NOWHERE;
    if (may_have_prefix && read_prefixed_line(reader, line))
        return;
    if (has_arrow || (reader->state == IN_STACK && pattern_match(reader->bare_frame, line))) {
        add_frame(reader, frame);
    } else if (line.len) {
        close_stack(reader);
        read_line_without_prefix(reader, line);
    } else if (reader->state == IN_STACK) {
        reader->state = AFTER_BLANK_LINE;
    }
}

void stack_reader_end_of_file(void *state)
{
    close_stack(state);
    end_trace(state, true);
}

void stack_reader_finish(void *state)
{
    struct stack_reader *reader = state;
    struct trace_stage *stage = reader->text.stage;
    stage->finish(stage);
    if (stage->needs.offsets && reader->has_frames && !reader->has_offsets)
        notes_remark(&stage->sink->notes, "the input has no offsets; set options/sym-offset "
                                          "(trace-cmd report -O offset)");
}

void stack_reader_destroy(void *state)
{
    struct stack_reader *reader = state;
    buffer_deinit(&reader->name);
    buffer_deinit(&reader->lines);
    memo_deinit(&reader->known);
    frame_list_deinit(&reader->frames);
    pattern_destroy(reader->bare_frame);
    text_reader_destroy(reader);
}
