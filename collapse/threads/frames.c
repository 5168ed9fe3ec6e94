#include "collapse/threads/frames.h"

#include "common/profile/symbol.h"

/* Takes " at job.c:27" or " from /lib/libz.so" off the end of gdb's line. False if it has none. */
static bool take_gdb_origin(struct str *text, struct frame *frame)
{
    struct str rest = *text;
    struct str origin = str_take_last_word(&rest);
    struct str preposition = str_take_last_word(&rest);
    bool is_at = str_equal(preposition, STR("at"));
    if (is_at && is_digit(str_last(origin)) && str_contains(origin, STR(":")))
        frame_set_source(frame, origin);
    else if (str_equal(preposition, STR("from")) || (is_at && str_contains(origin, STR(".so"))))
        frame->module = origin; /* under a frame filter, gdb says "at" of a library too */
    else
        return false;
    *text = rest;
    return true;
}

bool gdb_frame_goes_on(struct str so_far, struct str next)
{
    if (str_ends_with(so_far, STR(" called>")) || take_gdb_origin(&so_far, &(struct frame){0}))
        return false;
    bool has_arguments = str_last(so_far) == ')' && str_contains(so_far, STR(" ("));
    if (!has_arguments || str_first(next) == '(')
        return true;
    struct str word = str_take_word(&next);
    return str_equal(word, STR("at")) || str_equal(word, STR("from"));
}

/* "??", "n/a", a bare address, and what else the tools print for a name that they lack. */
static bool lacks_symbol(struct str function)
{
    struct str address = function;
    return !function.len || str_first(function) == '?' || str_equal(function, STR("n/a")) ||
           str_equal(function, STR("()")) ||
           str_starts_with(function, STR("___lldb_unnamed_symbol")) ||
           (str_eat_prefix(&address, STR("0x")) && str_all(address, is_hex_digit));
}

/* "pthread_cond_wait@@GLIBC_2.3.2", but "read@plt" is another function than "read". */
static struct str without_version(struct str function)
{
    return str_ends_with(function, STR("@plt")) ? function
                                                : str_head(function, str_find_byte(function, '@'));
}

/* "java.lang.Thread.run" becomes "j.l.Thread.run". */
static void add_with_short_packages(struct buffer *out, struct str method)
{
    size_t class_end = str_find_last_byte(method, '.');
    size_t packages_end = str_find_last_byte(str_head(method, class_end), '.') + 1;
    for (struct str packages = str_head(method, packages_end); packages.len;) {
        buffer_add(out, str_head(str_take_until(&packages, '.'), 1));
        buffer_add_byte(out, '.');
    }
    buffer_add(out, str_skip(method, packages_end));
}

static void add_function(struct buffer *out, const struct frame *frame, enum dialect dialect,
                         const struct threads_settings *settings)
{
    struct str function = frame->function;
    bool is_as_elfutils = settings->style == AS_STACKCOLLAPSE_ELFUTILS;
    if (dialect == NUMBERED && !is_as_elfutils)
        function = without_version(str_trim_end(symbol_without_arguments(function)));

    bool has_module = !is_as_elfutils && !lacks_symbol(frame->module);
    if (lacks_symbol(function) && settings->style == AS_STACKCOLLAPSE_GDB)
        buffer_add(out, STR("??"));
    else if (lacks_symbol(function))
        frame_print_unnamed(out, has_module ? str_basename(frame->module) : STR(""), STR(""));
    else if (dialect == JAVA && settings->shortens_packages)
        add_with_short_packages(out, function);
    else
        buffer_add(out, function);
}

struct dump_frame dump_frame_read(const struct dump_match *match,
                                  const struct threads_settings *settings, struct sink *sink)
{
    struct dump_frame result = {.dialect = match->dialect, .is_gdb = match->role == DUMP_GDB_FRAME};
    uint64_t number = 0;
    str_to_u64(dump_group(match, "number"), &number);
    result.number = (uint32_t)number;

    struct frame parts = {.function = dump_group(match, "function")};
    if (result.is_gdb) {
        result.may_go_on = !take_gdb_origin(&parts.function, &parts);
    } else {
        parts.module = dump_group(match, "module");
        parts.file = dump_group(match, "file");
        parts.line = dump_group(match, "line");
    }

    struct buffer function = {0};
    add_function(&function, &parts, match->dialect, settings);
    struct frame frame = {.function = buffer_str(&function)};
    if (settings->source_lines && parts.line.len) {
        frame.file = parts.file;
        frame.line = parts.line;
    }
    result.name = sink_frame(sink, &frame);
    buffer_deinit(&function);
    return result;
}
