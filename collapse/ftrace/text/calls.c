/* Reads the calls in function_graph text, as the kernel or trace-cmd prints them. */
#include "collapse/ftrace/text/reader.h"
#include "collapse/ftrace/text/tracepoint.h"

/* The blanks for each level of depth. */
#define INDENT 2

/* The wakeup tracers open with a call of address 0. */
#define NO_FUNCTION "(null)"

struct call_reader {
    struct text_reader text;
    struct trace_event event; /* of the current line */
    name_id last_function;
    name_list successors;  /* for each function, the one that was named after it last time */
    bool is_kernel_layout; /* the last event had graph columns, and no prefix */
    bool has_durations;
    uint64_t untimed_line; /* the first leaf or exit of this trace that has no duration, or 0 */
};

/* An entry or exit as trace-cmd prints it without its function_graph plugin. */
struct raw_call {
    struct str function;
    uint64_t depth;
    bool has_times;
    uint64_t start;
    uint64_t end;
};

static const struct note_kind damaged = {"line", "left out for being cut or wrapped"};

void *call_reader_create(struct trace_stage *stage)
{
    return text_reader_create(stage, sizeof(struct call_reader));
}

/* Functions mostly follow each other as they did last time, which spares the search for a name. */
static name_id name_function(struct call_reader *reader, struct str function)
{
    struct sink *sink = reader->text.sink;
    array_extend(&reader->successors, (size_t)reader->last_function + 1);
    name_id *next = &reader->successors.items[reader->last_function];
    if (!str_equal(sink_text(sink, *next), function))
        *next = sink_name(sink, function);
    return reader->last_function = *next;
}

void call_reader_destroy(void *state)
{
    struct call_reader *reader = state;
    array_deinit(&reader->successors);
    text_reader_destroy(reader);
}

static void push_call(struct call_reader *reader, enum trace_event_kind kind, struct str function,
                      size_t depth, uint64_t ns)
{
    if (ns == UINT64_MAX)
        sink_fail(reader->text.sink, STATUS_FAILED,
                  "the duration overflows the limit of 2^64 - 1 ns");
    name_id name = function.len ? name_function(reader, function) : NO_NAME;
    reader->has_durations |= kind != TRACE_ENTRY;
    reader->event.kind = kind;
    reader->event.call = (struct trace_call){name, (uint32_t)depth, ns};
    text_push(&reader->text, &reader->event);
}

/* What follows the brace of an exit: nothing, or a comment that starts with the function. */
static struct str find_exit_function(struct str text)
{
    if (!str_eat_prefix(&text, STR(" /* ")))
        return (struct str){0};
    struct str word = str_take_until(&text, ' ');
    return str_head(word, str_find_byte(word, '=') == STR_NOWHERE ? word.len : 0);
}

/* trace-cmd 3.4 prints ") {" for a function with no symbol. */
static struct str name_nameless_call(struct str text)
{
    if (str_starts_with(text, STR(") {")) || str_starts_with(text, STR(");")))
        return STR(UNKNOWN_FRAME);
    return str_starts_with(text, STR(NO_FUNCTION)) ? STR(NO_FUNCTION) : (struct str){0};
}

/* The name in "f(" or "f [ext4](". Empty for any other text. */
static struct str find_called_function(struct str text)
{
    if (!is_in_symbol(str_first(text)))
        return name_nameless_call(text);
    size_t bracket = str_find_byte(text, '(');
    struct str name = str_head(text, bracket == STR_NOWHERE ? 0 : bracket);
    size_t blank = str_find_byte(name, ' ');
    if (blank == STR_NOWHERE)
        return name;
    return str_head(name, str_starts_with(str_skip(name, blank), STR(" [")) ? blank : 0);
}

/* "12.345" gives 12345; a long duration has fewer decimals. UINT64_MAX if it does not fit. */
static uint64_t to_ns(struct str microseconds)
{
    uint64_t ns = 0;
    bool overflows = false;
    size_t at = 0;
    for (; at < microseconds.len && microseconds.data[at] != '.'; at++) {
        overflows |= __builtin_mul_overflow(ns, 10, &ns);
        overflows |= __builtin_add_overflow(ns, (microseconds.data[at] - '0') * 1000, &ns);
    }
    for (int place = 100; place && ++at < microseconds.len; place /= 10)
        overflows |= __builtin_add_overflow(ns, (microseconds.data[at] - '0') * place, &ns);
    return overflows ? UINT64_MAX : ns;
}

/*
 * What follows the duration's column: "f(a=1) {", "f [ext4]();", "}", or a comment, which is
 * skipped. A leaf has a duration and an entry has none, so what trails the name need not be read.
 */
static bool read_call(struct call_reader *reader, struct str text, struct str duration)
{
    size_t indent = skip_padding(&text);
    size_t depth = indent < INDENT ? 0 : indent / INDENT - 1;
    bool is_exit = str_eat_prefix(&text, STR("}"));
    struct str function = is_exit ? find_exit_function(text) : find_called_function(text);
    if (is_exit ? !duration.len : !function.len)
        return !is_exit && str_starts_with(text, STR("/*"));
    if (duration.len)
        push_call(reader, is_exit ? TRACE_EXIT : TRACE_LEAF, function, depth, to_ns(duration));
    else
        push_call(reader, TRACE_ENTRY, function, depth, 0);
    return true;
}

/* "func=f depth=3 overrun=0 calltime=0x9a rettime=0xb2", from report -R. */
static bool parse_fields(struct str text, struct raw_call *call)
{
    struct printed_event event = {.fields = text};
    call->function = printed_event_field(&event, STR("func"));
    call->has_times = printed_event_number(&event, STR("calltime"), &call->start) &&
                      printed_event_number(&event, STR("rettime"), &call->end);
    return printed_event_number(&event, STR("depth"), &call->depth);
}

/* "--> f (3)" and "<-- f (3) (start: 9a  end: b2) over: 3", from report -N. */
static bool parse_arrow(struct str text, struct raw_call *call)
{
    struct str arrow = str_take_word(&text);
    if (!str_equal(arrow, STR("-->")) && !str_equal(arrow, STR("<--")))
        return false;
    call->function = str_take_word(&text);
    struct str depth = str_take_word(&text);

    struct printed_event event = {.fields = text};
    call->has_times = str_hex_to_u64(printed_event_field(&event, STR("start")), &call->start) &&
                      str_hex_to_u64(printed_event_field(&event, STR("end")), &call->end);
    return str_eat_prefix(&depth, STR("(")) && str_eat_suffix(&depth, STR(")")) &&
           str_to_u64(depth, &call->depth);
}

static bool read_raw_call(struct call_reader *reader, struct str text, bool is_exit)
{
    struct raw_call call = {0};
    if (!parse_fields(text, &call) && !parse_arrow(text, &call))
        return false;
    if (!is_in_symbol(str_first(call.function)) || call.depth > INT32_MAX ||
        call.has_times != is_exit)
        return false;
    push_call(reader, is_exit ? TRACE_EXIT : TRACE_ENTRY, call.function, (size_t)call.depth,
              call.end > call.start ? call.end - call.start : 0);
    return true;
}

/* "funcgraph_entry:      + 73.961 us  |    fdget();". False for any other event. */
static bool read_report_event(struct call_reader *reader, struct str text)
{
    bool is_exit = str_eat_prefix(&text, STR("funcgraph_exit:"));
    if (!is_exit && !str_eat_prefix(&text, STR("funcgraph_entry:")) &&
        !str_eat_prefix(&text, STR("fgraph_retaddr_entry:")))
        return false;
    struct str call = text;
    struct str duration;
    bool is_graph = take_duration(&call, &duration) && read_call(reader, call, duration);
    if (!is_graph && !read_raw_call(reader, text, is_exit))
        sink_note(reader->text.sink, &damaged);
    return true;
}

/* "db-flush-22-280   [001]    64.707986: funcgraph_entry: ...". Other events are skipped. */
static bool read_prefixed_line(struct call_reader *reader, struct str line)
{
    if (!columns_take_prefix(&reader->text.columns, &line, &reader->event))
        return false;
    read_report_event(reader, line);
    return true;
}

/* "64.707985 |   1)  db-flus-280   |  ...1. | + 73.961 us   |    fdget();" */
static bool read_kernel_line(struct call_reader *reader, struct str line)
{
    struct str duration;
    return columns_take_graph(&reader->text.columns, &line, &reader->event, &duration) &&
           read_call(reader, line, duration);
}

/* Whether this is what remains of a call's line after it was cut or wrapped. */
static bool is_damaged(struct str line)
{
    bool has_duration = str_contains(line, STR(" us ")) && str_contains(line, STR("|"));
    return has_duration || str_contains(line, STR("funcgraph_e"));
}

/* " 1)   f();". Without funcgraph-duration, no bar stands before a leaf or a named exit. */
static bool is_untimed(struct str line)
{
    line = str_skip(line, str_find_last_byte(line, '|') + 1);
    columns_take_cpu(&line, &(uint32_t){0});
    skip_padding(&line);
    bool is_leaf = find_called_function(line).len &&
                   (str_ends_with(line, STR(");")) || str_contains(line, STR("); /* ")));
    return is_leaf || str_starts_with(line, STR("} /* "));
}

static void end_trace(struct call_reader *reader, bool ends_file)
{
    struct sink *sink = reader->text.sink;
    text_end_trace(&reader->text, ends_file);
    if (reader->untimed_line && !reader->has_durations) {
        sink->at.line = reader->untimed_line;
        sink_fail(sink, STATUS_MISUSE,
                  "the calls have no durations; set options/funcgraph-duration (and "
                  "context-info), and read the trace again");
    }
    reader->untimed_line = 0;
    reader->has_durations = false;
}

static void read_other_line(struct call_reader *reader, struct str line)
{
    struct sink *sink = reader->text.sink;
    enum text_role role = text_read_other(&reader->text, line);
    if (role == TEXT_TITLE)
        end_trace(reader, false);
    reader->event = (struct trace_event){.origin = NO_ORIGIN};
    if (role != TEXT_UNKNOWN || read_report_event(reader, str_trim_start(line)))
        return;
    if (is_damaged(line))
        sink_note(sink, &damaged);
    else if (!reader->untimed_line && is_untimed(line))
        reader->untimed_line = sink->at.line;
}

void call_reader_line(void *state, struct str line)
{
    struct call_reader *reader = state;
    line = unwrap(line);

    /* Trying the wrong layout is slow, so the previous line's layout is tried first. */
    if (reader->is_kernel_layout && read_kernel_line(reader, line))
        return;
    if (read_prefixed_line(reader, line))
        reader->is_kernel_layout = false;
    else if (!reader->is_kernel_layout && read_kernel_line(reader, line))
        reader->is_kernel_layout = true;
    else
        read_other_line(reader, line);
}

void call_reader_end_of_file(void *state)
{
    end_trace(state, true);
}
