#include "collapse/ftrace/latency/line.h"

#include "collapse/ftrace/columns.h"
#include "collapse/ftrace/event.h"
#include "collapse/ftrace/loss.h"

#define INDENT 2

/* The wakeup tracers open with a call of address 0. */
#define NO_FUNCTION "(null)"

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

/* "f(" or "f [ext4](". Empty for any other text. */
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

/* "12.345" as 12345. Decimals shrink to none as the number grows. */
static uint64_t to_ns(struct str microseconds)
{
    const char *digits = microseconds.data;
    if (microseconds.len == strlen("1.234") && digits[1] == '.')
        return (uint64_t)(digits[0] * 1000 + digits[2] * 100 + digits[3] * 10 + digits[4] -
                          '0' * 1111);

    uint64_t ns = 0;
    bool overflows = false;
    size_t at = 0;
    for (; at < microseconds.len && microseconds.data[at] != '.'; at++) {
        overflows |= __builtin_mul_overflow(ns, 10, &ns);
        overflows |= __builtin_add_overflow(ns, (microseconds.data[at] - '0') * 1000, &ns);
    }
    for (int place = 100; place && ++at < microseconds.len; place /= 10)
        overflows |= __builtin_add_overflow(ns, (microseconds.data[at] - '0') * place, &ns);
    return overflows ? TOO_LONG : ns;
}

/*
 * "f(a=1) {", "f [ext4]();" or "}", which a comment with its function's name may follow. Only a
 * leaf and an exit have a duration, so whatever trails the name need not be read.
 */
static bool parse_call(struct str text, struct str duration, struct graph_line *line)
{
    size_t indent = skip_padding(&text);
    line->depth = indent < INDENT ? 0 : indent / INDENT - 1;
    if (duration.len)
        line->ns = to_ns(duration);

    if (str_eat_prefix(&text, STR("}"))) {
        line->kind = LINE_EXIT;
        line->function = find_exit_function(text);
        return duration.len;
    }
    line->kind = duration.len ? LINE_LEAF : LINE_ENTRY;
    line->function = find_called_function(text);
    return line->function.len;
}

static bool parse_call_or_comment(struct str text, struct str duration, struct graph_line *line)
{
    if (parse_call(text, duration, line))
        return true;
    line->kind = LINE_ASIDE;
    return str_starts_with(str_trim_start(text), STR("/*"));
}

struct raw_call {
    struct str function;
    uint64_t depth;
    bool has_times;
    uint64_t start;
    uint64_t end;
};

/* "func=f depth=3 overrun=0 calltime=0x9a rettime=0xb2", from report -R. */
static bool parse_fields(struct str text, struct raw_call *call)
{
    struct trace_event event = {.fields = text};
    call->function = event_field(&event, STR("func"));
    call->has_times = event_number(&event, STR("calltime"), &call->start) &&
                      event_number(&event, STR("rettime"), &call->end);
    return event_number(&event, STR("depth"), &call->depth);
}

/* "--> f (3)" and "<-- f (3) (start: 9a  end: b2) over: 3", from report -N. */
static bool parse_arrow(struct str text, struct raw_call *call)
{
    struct str arrow = str_take_word(&text);
    if (!str_equal(arrow, STR("-->")) && !str_equal(arrow, STR("<--")))
        return false;
    call->function = str_take_word(&text);
    struct str depth = str_take_word(&text);

    struct trace_event event = {.fields = text};
    call->has_times = str_hex_to_u64(event_field(&event, STR("start")), &call->start) &&
                      str_hex_to_u64(event_field(&event, STR("end")), &call->end);
    return str_eat_prefix(&depth, STR("(")) && str_eat_suffix(&depth, STR(")")) &&
           str_to_u64(depth, &call->depth);
}

/* An entry or exit as trace-cmd prints it without its function_graph plugin. */
static bool parse_raw_call(struct str text, bool is_exit, struct graph_line *line)
{
    struct raw_call call = {0};
    if (!parse_fields(text, &call) && !parse_arrow(text, &call))
        return false;
    if (!is_in_symbol(str_first(call.function)) || call.depth > INT32_MAX ||
        call.has_times != is_exit)
        return false;
    line->kind = is_exit ? LINE_EXIT : LINE_ENTRY;
    line->function = call.function;
    line->depth = (size_t)call.depth;
    line->ns = call.end > call.start ? call.end - call.start : 0;
    return true;
}

/* "funcgraph_entry:      + 73.961 us  |    fdget();". False for any other event. */
static bool parse_report_event(struct str text, struct graph_line *line)
{
    bool is_exit = str_eat_prefix(&text, STR("funcgraph_exit:"));
    if (!is_exit && !str_eat_prefix(&text, STR("funcgraph_entry:")) &&
        !str_eat_prefix(&text, STR("fgraph_retaddr_entry:")))
        return false;
    struct str call = text;
    struct str duration;
    if (columns_take_duration(&call, &duration) && parse_call_or_comment(call, duration, line))
        return true;
    if (!parse_raw_call(text, is_exit, line))
        line->kind = LINE_DAMAGED;
    return true;
}

/* "64.707985 |   1)  db-flus-280   |  ...1. | + 73.961 us   |    fdget();" */
static bool parse_kernel_line(struct graph_memo *memo, struct str text, struct graph_line *line)
{
    struct str duration;
    return columns_take(&memo->columns, &text, &line->prefix, &duration) &&
           parse_call_or_comment(text, duration, line);
}

/* "db-flush-22-280   [001]    64.707986: funcgraph_entry: ...", or any other event. */
static bool parse_event_line(struct graph_memo *memo, struct str text, struct graph_line *line)
{
    size_t prefix_len = prefix_parse(&memo->prefix, text, &line->prefix);
    if (prefix_len && !parse_report_event(str_skip(text, prefix_len), line))
        line->kind = LINE_ASIDE;
    return prefix_len;
}

/* Without funcgraph-duration, a leaf or a named exit follows the other columns with no bar. */
static bool is_untimed(struct str text)
{
    text = str_skip(text, str_find_last_byte(text, '|') + 1);
    columns_take_cpu(&text, &(uint32_t){0});
    skip_padding(&text);
    bool is_leaf = find_called_function(text).len &&
                   (str_ends_with(text, STR(");")) || str_contains(text, STR("); /* ")));
    return is_leaf || str_starts_with(text, STR("} /* "));
}

static enum line_kind classify_other_line(struct str text)
{
    if (prefix_is_title(text))
        return LINE_TITLE;
    if (!text.len || prefix_is_heading(text))
        return LINE_ASIDE;
    bool has_duration = str_contains(text, STR(" us ")) && str_contains(text, STR("|"));
    if (has_duration || str_contains(text, STR("funcgraph_e")))
        return LINE_DAMAGED;
    return is_untimed(text) ? LINE_UNTIMED : LINE_FOREIGN;
}

static void parse_other_line(struct str text, struct graph_line *line)
{
    struct loss loss;
    if (columns_parse_banner(text, &line->prefix, &line->next)) {
        line->kind = LINE_BANNER;
    } else if (loss_parse(text, &loss)) {
        line->kind = LINE_LOSS;
        line->prefix = (struct trace_prefix){.instance = loss.instance, .cpu = loss.cpu};
        line->loss = loss;
    } else {
        line->prefix = (struct trace_prefix){.cpu = NO_CPU};
        if (!parse_report_event(str_trim_start(text), line))
            line->kind = classify_other_line(text);
    }
}

/* Inlining all of it keeps the slices in registers. */
__attribute__((flatten)) void graph_line_parse(struct graph_memo *memo, struct str text,
                                               struct graph_line *line)
{
    text = unwrap(text);
    line->ns = 0;

    /* Ruling a layout out takes as long as reading it, so that of the last line goes first. */
    if (memo->is_kernel_layout && parse_kernel_line(memo, text, line))
        return;
    if (parse_event_line(memo, text, line))
        memo->is_kernel_layout = false;
    else if (!memo->is_kernel_layout && parse_kernel_line(memo, text, line))
        memo->is_kernel_layout = true;
    else
        parse_other_line(text, line);
}

__attribute__((flatten)) bool graph_line_take_alike(const struct graph_memo *memo,
                                                    struct str *lines, struct graph_line *line)
{
    struct str head = {memo->columns.head, memo->columns.len};
    if (!str_starts_with(*lines, head))
        return false;
    struct str rest = *lines;
    struct str text = str_skip(lines_take(&rest), head.len);
    struct str duration;
    line->ns = 0;
    if (!columns_take_duration(&text, &duration) || !parse_call(text, duration, line) ||
        line->ns == TOO_LONG)
        return false;
    *lines = rest;
    return true;
}
