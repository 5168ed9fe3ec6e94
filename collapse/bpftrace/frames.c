#include "collapse/bpftrace/frames.h"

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

void frame_reader_init(struct frame_reader *reader, const struct bpftrace_settings *settings,
                       struct sink *sink)
{
    *reader = (struct frame_reader){settings, sink, .layout = pattern_builtin(LAYOUT)};
}

void frame_reader_deinit(struct frame_reader *reader)
{
    line_cache_deinit(&reader->cache);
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
static struct str find_functions(struct frame_reader *reader, const struct tracer_frame *parts)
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

static struct frame_names *add_to_cache(struct frame_reader *reader, struct str line, size_t count)
{
    struct frame_names *frame =
        line_cache_add(&reader->cache, line, sizeof *frame + count * sizeof(name_id));
    *frame = (struct frame_names){.is_plain = is_plain(line), .count = (uint32_t)count};
    return frame;
}

const struct frame_names *frame_reader_add(struct frame_reader *reader, struct str line)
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

const struct frame_names *frame_reader_add_named(struct frame_reader *reader, struct str line,
                                                 struct str name, bool is_task)
{
    struct frame_names *frame = add_to_cache(reader, line, 1);
    frame->is_certain = true;
    frame->is_task = is_task;
    frame->names[0] = sink_name(reader->sink, name.len ? name : STR(UNKNOWN_FRAME));
    return frame;
}
