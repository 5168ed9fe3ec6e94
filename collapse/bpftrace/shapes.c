#include "collapse/bpftrace/shapes.h"

/* No line of the table is this long, and it bounds the backtracking. */
#define MAX_READ 256

#define QUOTED_PRINTABLE_WIDTH 76

#define DIGITS "0123456789"
#define COUNT "(?<count>\\d++)"

static const struct {
    enum tracer_role role;
    const char *first_bytes;
    const char *pattern;
} rows[] = {
    /* profile and offcputime: "-                dd (25036)"; stackcount: "dd [25036]" */
    {TRACER_TASK, "-", "^- ++(?|b'(?<name>.*)' |(?<name>.+) |)\\(\\d+\\)$"},
    {TRACER_TASK, NULL, "^(?|b'(?<name>.*)'|(?<name>.{1,15})) \\[\\d+\\]$"},
    {TRACER_SEPARATOR, "-", "^(?<name>--) +--$"},
    {TRACER_SEPARATOR, "-", "^(?<name>-)(?:-| +-)?$"},
    /* offwaketime and wakeuptime, where the two tasks are the ends of the stack */
    {TRACER_SEPARATOR, "wt", "^(?:waker|target): ++(?<name>.*?)(?:(?: |(?<= ))\\d++)?$"},

    {TRACER_REPORT, "[", "^\\[[\\d:]+\\] Top \\d+ stacks with outstanding allocations:"},
    {TRACER_ALLOCATION, DIGITS, "^" COUNT " bytes in \\d+ allocations from stack$"},
    {TRACER_DETAIL, "a", "^addr = \\w+ size = \\d+$"},
    {TRACER_DETAIL, "<", "^<no \\w+ backtrace at "},

    /* bpftrace: "[1K, 2K)   12 |@@@   |"; DTrace: "1024 |@@@   12" */
    {TRACER_BUCKET, "[(", "^[\\[(][^\\])]*[\\])] +" COUNT " \\|"},
    {TRACER_BUCKET, DIGITS "-<>=", "^[<>= ]*-?\\d+ \\|@* +" COUNT "$"},
    {TRACER_HISTOGRAM, "v", "^value +-+ Distribution -+ count$"},

    {TRACER_UNIT, "T", "^Tracing [\\w -]+ time \\((?<name>\\w+)\\)"},
    {TRACER_LOSS, "L", "^Lost " COUNT " events$"},
    {TRACER_LOSS, "W", "^WARNING: " COUNT " stack traces .*not be displayed"},
    {TRACER_LOSS, "d", "^dtrace: " COUNT " [\\w ]*drops? on CPU"},

    /* DTrace's "0  64091   :tick-60s", the time of an interval, and a paste's fences and cuts */
    {TRACER_TEXT, DIGITS, "^(?:\\d+ +\\d+ +\\S*:\\S+|[\\d:]{8})$"},
    {TRACER_TEXT, "CD`.[", "^(?:CPU +ID +FUNCTION:NAME|Detaching\\.+|```\\w*|\\[?\\.{3}\\]?)$"},
};

struct tracer_line tracer_reader_classify(struct tracer_reader *reader, struct str line)
{
    struct str text = str_trim_start(line);
    size_t row;
    const struct pattern *groups =
        text.len <= MAX_READ ? pattern_table_match(&reader->shapes, ALL_ROWS, text, &row) : NULL;
    if (!groups)
        return (struct tracer_line){.role = TRACER_OTHER};
    return (struct tracer_line){rows[row].role, pattern_named(groups, "name"),
                                pattern_named(groups, "count")};
}

/* Of stats(), "count 5, average 3, total 15" or "{ .count = 5, .average = 3, .total = 15 }". */
struct str tracer_total_of_stats(struct str value)
{
    if (!str_contains(value, STR("total ")))
        return value;
    str_eat_suffix(&value, STR(" }"));
    return str_take_last_word(&value);
}

bool tracer_is_encoded(struct str line)
{
    return str_ends_with(line, STR(",=20")) || str_ends_with(line, STR("=3D=20")) ||
           (line.len == QUOTED_PRINTABLE_WIDTH && str_last(line) == '=' &&
            !str_ends_with(line, STR(" =")));
}

bool tracer_is_count(struct str text)
{
    str_eat_prefix(&text, STR("-"));
    return str_all(text, is_digit);
}

/* Where a paste has lost its indent, a frame still differs from prose. */
bool tracer_may_be_frame(struct str line)
{
    if (is_blank(str_first(line)) || str_contains(line, STR("+0x")) || str_contains(line, STR("`")))
        return true;
    bool is_one_word = !str_contains(line, STR(" ")) && !str_contains(line, STR("="));
    return is_one_word && str_last(line) != ':' &&
           !str_equal(line, STR("done")); /* memleak's last line */
}

#define DTRACE_INDENT 14

#define HEX "[0-9a-f]++"
#define PATH "{1,1024}" /* with no bound, a long line would take quadratic time */

/*
 *     bpftrace      vfs_read+121
 *     with source   [inlined] fire@/src/kiln.c:12
 *     in perf mode  7f92eda4bb97 main+231 (/usr/bin/job)
 *     bcc           ffffffff8137897c vfs_read+0x79
 *     memleak       0 [<00007f05944c098c>] main+0x25 [/usr/bin/job]
 *     DTrace        genunix`read+0x1f
 *     SystemTap     0xffffffff8103ce3b : vfs_read+0x79/0x170 [kernel] (inexact)
 */
#define LAYOUT                                                                                     \
    "^(?:#?\\d{1,3} ++(?=0x|\\[<)|Returning (?:from|to  ): ++)?"                                   \
    "(?:(?|\\[<(?<address>" HEX ")>\\]|0x(?<address>" HEX ")(?: :)?|"                              \
    "(?<address>(?=[a-f]*+\\d|ffff)[0-9a-f]{4,16}))(?:\\s++|$))?"                                  \
    "(?:\\[inlined\\] )?(?<symbol>(?![(\\[]/|\\(inexact).*?|)"                                     \
    "(?<offset>\\+(?:0x" HEX "(?:/0x" HEX ")?|\\d++))?(?:@." PATH ":\\d++)?"                       \
    "(?:(?:^|(?<!\\s)\\s++|(?<=\\s))(?|\\((?<module>[/\\[]." PATH "|\\S" PATH "\\+0x" HEX ")\\)|"  \
    "\\[(?!unknown\\]$)(?<module>/[^\\[\\]]" PATH "|[^\\s\\[\\]]++)\\]))?"                         \
    "(?: ?\\(inexact\\)| \\(inlined\\))?$"

void tracer_reader_init(struct tracer_reader *reader, const struct bpftrace_settings *settings,
                        struct sink *sink)
{
    *reader = (struct tracer_reader){settings, sink, .layout = pattern_builtin(LAYOUT)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        pattern_table_add(&reader->shapes, rows[i].pattern, rows[i].first_bytes);
}

void tracer_reader_deinit(struct tracer_reader *reader)
{
    line_cache_deinit(&reader->cache);
    pattern_table_deinit(&reader->shapes);
    pattern_destroy(reader->layout);
    array_deinit(&reader->links);
    buffer_deinit(&reader->text);
}

/* The groups of LAYOUT, within `text`. */
struct tracer_frame {
    struct str text;
    struct str address;
    struct str symbol;
    struct str offset;
    struct str module;
};

static bool is_address(struct str symbol)
{
    return str_eat_prefix(&symbol, STR("0x")) && str_all(symbol, is_hex_digit);
}

static struct tracer_frame split_line(struct pattern *layout, struct str line)
{
    struct str text = str_trim_start(line);

    /* Some releases of bcc print Python's bytes as they are. */
    if (str_starts_with(text, STR("b'")) && text.len > 3 && str_last(text) == '\'')
        text = str_slice(text, 2, text.len - 1);

    if (!pattern_match(layout, text))
        return (struct tracer_frame){.text = text, .symbol = text};
    return (struct tracer_frame){text, pattern_named(layout, "address"),
                                 pattern_named(layout, "symbol"), pattern_named(layout, "offset"),
                                 pattern_named(layout, "module")};
}

static bool lacks_symbol(const struct tracer_frame *parts)
{
    return !parts->symbol.len || is_address(parts->symbol) ||
           str_equal(parts->symbol, STR(UNKNOWN_FRAME)) ||
           str_equal(parts->symbol, STR("<null sym>"));
}

/* "[libc.so.6]" where the module is printed, and else the address as the tracer printed it. */
static struct str name_without_symbol(struct buffer *out, const struct tracer_frame *parts)
{
    struct str module = str_basename(str_head(parts->module, str_find(parts->module, STR("+0x"))));
    if (module.len && str_first(module) != '[') {
        out->len = 0;
        frame_print_unnamed(out, module, STR(""));
        return buffer_str(out);
    }
    if (is_address(parts->symbol))
        return parts->symbol;
    struct str text = parts->text;
    return parts->symbol.len || module.len ? STR(UNKNOWN_FRAME) : str_take_word(&text);
}

static struct str function_of(struct str link, enum bpftrace_style style)
{
    /* "Ljava/io/File;::open" */
    if (str_find_byte(link, ';') != STR_NOWHERE)
        str_eat_prefix(&link, STR("L"));
    bool keeps_arguments = style == AS_STACKCOLLAPSE_STAP ||
                           (style == AS_STACKCOLLAPSE && !str_contains(link, STR("::")));
    if (keeps_arguments)
        return link;

    /* DTrace's "module`" is not part of the symbol's grammar. */
    size_t start = str_find_byte(link, '`') + 1;
    return str_trim_end(
        str_head(link, start + symbol_without_arguments(str_skip(link, start)).len));
}

/* Puts the line's functions into `links`, outermost first. Returns the offset to be written. */
static struct str find_functions(struct tracer_reader *reader, const struct tracer_frame *parts)
{
    enum bpftrace_style style = reader->settings->style;
    struct str symbol = parts->symbol;
    if (style == AS_STACKCOLLAPSE_BPFTRACE) {
        array_push(&reader->links, parts->text);
        return STR("");
    }
    if (lacks_symbol(parts)) {
        array_push(&reader->links, name_without_symbol(&reader->text, parts));
        return STR("");
    }
    symbol_split_chain(symbol, &reader->links);
    array_for_each(link, &reader->links)
        *link = function_of(*link, style);
    if (!reader->links.count)
        array_push(&reader->links, symbol);
    return reader->settings->offset ? parts->offset : STR("");
}

static bool is_user_entry(struct str symbol)
{
    static const char *const entries[] = {
        "_start",
        "__libc_start_main",
        "__libc_start_call_main",
        "main",
        "clone",
        "__clone",
        "clone3",
        "__clone3",
        "start_thread",
        "runtime.goexit.abi0",
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (str_equal(symbol, str_from(entries[i])))
            return true;
    }
    return false;
}

static enum stack_side side_of(const struct tracer_frame *parts)
{
    if (parts->address.len == 16 && str_starts_with(parts->address, STR("ffff")))
        return KERNEL_SIDE;
    if (symbol_is_kernel_entry(parts->symbol) || symbol_is_kernel_trap(parts->symbol))
        return KERNEL_SIDE;
    return parts->address.len || is_user_entry(parts->symbol) ? USER_SIDE : UNKNOWN_SIDE;
}

static bool is_plain(struct str line)
{
    struct str text = str_trim_start(line);
    return text.len < line.len && is_word(str_first(text)) && !str_all(text, is_digit);
}

static struct frame_names *add_to_cache(struct tracer_reader *reader, struct str line, size_t count)
{
    struct frame_names *frame =
        line_cache_add(&reader->cache, line, sizeof *frame + count * sizeof(name_id));
    *frame = (struct frame_names){.is_plain = is_plain(line), .count = (uint32_t)count};
    return frame;
}

const struct frame_names *tracer_reader_add(struct tracer_reader *reader, struct str line)
{
    struct tracer_frame parts = split_line(reader->layout, line);
    reader->links.count = 0;
    struct str offset = find_functions(reader, &parts);

    struct frame_names *frame = add_to_cache(reader, line, reader->links.count);
    frame->is_dtrace = line.len - str_trim_start(line).len == DTRACE_INDENT;
    frame->is_certain = parts.offset.len || parts.address.len || frame->is_dtrace;
    frame->side = side_of(&parts);
    for (size_t i = 0; i < frame->count; i++) {
        struct frame link = {.function = reader->links.items[i], .mark = i ? 'i' : '\0'};
        link.offset = i ? STR("") : offset;
        frame->names[frame->count - 1 - i] = sink_frame(reader->sink, &link);
    }
    return frame;
}

const struct frame_names *tracer_reader_add_named(struct tracer_reader *reader, struct str line,
                                                  struct str name, bool is_task)
{
    struct frame_names *frame = add_to_cache(reader, line, 1);
    frame->is_certain = true;
    frame->is_task = is_task;
    frame->names[0] = sink_name(reader->sink, name.len ? name : STR(UNKNOWN_FRAME));
    return frame;
}
