#include "common/profile/frame.h"

#include "common/profile/symbol.h"

/* A source path lies within so many bytes of a text's end, which bounds the search for it. */
#define MAX_PATH 4096

#define MAX_LINE_DIGITS 9

static const char *const placeholders[] = {UNKNOWN_FRAME, HIDDEN_FRAME, NO_STACK_FRAME,
                                           BLOCKED_FRAME, PREEMPTED_FRAME};

/* Where the mark of "f_[k]:scan.c:31" starts. */
static size_t find_inner_mark(struct str text)
{
    for (size_t at = 0;; at++) {
        size_t distance = str_find_byte(str_skip(text, at + 1), '[');
        if (distance == STR_NOWHERE)
            return STR_NOWHERE;
        at += distance;
        if (frame_last_mark(str_slice(text, at, at + MARK_LEN)) &&
            str_first(str_skip(text, at + MARK_LEN)) == ':')
            return at;
    }
}

/* " <0x1c>", or with another opener " <1c>" */
static struct str take_address(struct str *text, struct str opener)
{
    struct str rest = *text;
    if (!str_eat_suffix(&rest, STR(">")))
        return STR("");
    struct str digits = str_take_last_while(&rest, is_hex_digit);
    if (!digits.len || !str_eat_suffix(&rest, opener))
        return STR("");
    *text = rest;
    return digits;
}

static bool is_not_bracket(char c)
{
    return c != '[' && c != ']';
}

/* " [xfs]", but not the ends of "f [clone .cold]", "f [with T = int]" and "char [5]". */
static struct str take_module(struct str *text)
{
    struct str rest = *text;
    if (!str_eat_suffix(&rest, STR("]")))
        return STR("");
    struct str module = str_take_last_while(&rest, is_not_bracket);
    if (!module.len || !str_eat_suffix(&rest, STR(" [")) || !rest.len ||
        str_all(module, is_digit) || str_starts_with(module, STR("clone ")) ||
        str_starts_with(module, STR("with ")))
        return STR("");
    *text = rest;
    return module;
}

/* ":31" or ":?" */
static struct str take_line(struct str *text)
{
    struct str rest = *text;
    struct str line =
        str_eat_suffix(&rest, STR("?")) ? STR("?") : str_take_last_while(&rest, is_digit);
    if (!line.len || line.len > MAX_LINE_DIGITS || !str_eat_suffix(&rest, STR(":")))
        return STR("");
    *text = rest;
    return line;
}

/* ":31 (discriminator 2)", or a line alone. */
static struct str take_line_and_discriminator(struct str *text)
{
    struct str rest = *text;
    if (!str_eat_suffix(&rest, STR(")")))
        return take_line(text);
    if (!str_take_last_while(&rest, is_digit).len ||
        !str_eat_suffix(&rest, STR(" (discriminator ")) || !take_line(&rest).len)
        return STR("");
    struct str line = str_skip(*text, rest.len + 1);
    *text = rest;
    return line;
}

static bool is_script_path(struct str path)
{
    bool is_rooted = str_eat_prefix(&path, STR("node:")) || str_eat_prefix(&path, STR("file:")) ||
                     str_first(path) == '/';
    if (str_find_byte(path, ':') != STR_NOWHERE)
        return false;
    return is_rooted || (str_find_byte(path, ' ') == STR_NOWHERE &&
                         (str_ends_with(path, STR("js")) || str_ends_with(path, STR("ts"))));
}

/* "JS:*parse /srv/app.js:12:7", "JS:~listOnTimeout node:internal/timers:524:25" */
static bool parse_v8_source(struct str text, struct frame *frame)
{
    struct str line = take_line(&text);
    struct str before_column = take_line(&text);
    for (size_t at = text.len; line.len && at > 1 && text.len - at < MAX_PATH; at--) {
        if (text.data[at - 1] != ' ' || is_blank(text.data[at - 2]) ||
            !is_script_path(str_skip(text, at)))
            continue;
        frame->function = str_head(text, at - 1);
        frame->file = str_skip(text, at);
        frame->line = before_column.len ? before_column : line;
        return true;
    }
    return false;
}

static bool is_not_colon(char c)
{
    return c != ':';
}

static bool is_python_path_byte(char c)
{
    return c != ':' && c != '(' && c != ')';
}

/* "parse (app.py:12)" */
static bool parse_python_source(struct str text, struct frame *frame)
{
    if (!str_eat_suffix(&text, STR(")")))
        return false;
    struct str line = take_line(&text);
    struct str file = line.len ? str_take_last_while(&text, is_python_path_byte) : STR("");
    if (!file.len || !str_eat_suffix(&text, STR(" (")) || !text.len)
        return false;
    frame->function = text;
    frame->file = file;
    frame->line = line;
    return true;
}

/* "ns::parse:app.cc:12" */
static bool parse_source(struct str text, struct frame *frame)
{
    struct str line = take_line_and_discriminator(&text);
    struct str file = line.len ? str_take_last_while(&text, is_not_colon) : STR("");
    if (!file.len || str_all(file, is_digit) || !str_eat_suffix(&text, STR(":")) || !text.len ||
        str_last(text) == ':')
        return false;
    frame->function = text;
    frame->file = file;
    frame->line = line;
    return true;
}

/* A frame with no symbol: "[libz.so.1]", "[[vdso]]", or with --addrs "[libz.so.1 <9a10>]". */
static struct str module_in_brackets(struct str function)
{
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        if (str_equal(function, str_from(placeholders[i])))
            return STR("");
    }
    struct str module = function;
    if (!str_eat_prefix(&module, STR("[")) || !str_eat_suffix(&module, STR("]")))
        return STR("");
    take_address(&module, STR(" <"));
    if (str_eat_prefix(&module, STR("[")))
        str_eat_suffix(&module, STR("]"));
    bool is_module = str_all(module, is_not_bracket) && !str_equal(module, STR("unknown"));
    return is_module ? module : STR("");
}

struct frame frame_parse_place(struct str text)
{
    struct frame frame = {.function = frame_without_last_mark(text), .mark = frame_last_mark(text)};
    frame.address = take_address(&frame.function, STR(" <0x"));
    frame.module = take_module(&frame.function);
    return frame;
}

/* Most names fail this test. A mark or a module has a "[", and a line or an address is last. */
static bool may_have_parts(struct str text)
{
    char last = str_last(text);
    return is_digit(last) || last == '?' || last == ')' || last == '>' ||
           str_find_byte(text, '[') != STR_NOWHERE;
}

struct frame frame_parse(struct str text)
{
    if (!may_have_parts(text))
        return (struct frame){.function = text};
    struct frame frame = frame_parse_place(text);
    text = frame.function;
    size_t mark = frame.mark ? STR_NOWHERE : find_inner_mark(text);
    if (mark != STR_NOWHERE) {
        frame.function = str_head(text, mark);
        frame.mark = frame_last_mark(str_head(text, mark + MARK_LEN));
        frame_set_source(&frame, str_skip(text, mark + MARK_LEN + 1));
    } else if (!parse_v8_source(text, &frame) && !parse_python_source(text, &frame)) {
        parse_source(text, &frame);
    }
    if (!frame.module.len)
        frame.module = module_in_brackets(frame.function);
    return frame;
}

static void print_enclosed(struct buffer *out, struct str opener, struct str part,
                           struct str closer)
{
    if (!part.len)
        return;
    buffer_add(out, opener);
    buffer_add(out, part);
    buffer_add(out, closer);
}

void frame_print(struct buffer *out, const struct frame *frame)
{
    struct str mark = {&frame->mark, frame->mark != '\0'};
    bool names_module = frame->module.len && !module_in_brackets(frame->function).len;
    bool is_mark_last = names_module || frame->address.len;

    if (frame->is_guess)
        buffer_add(out, STR("? "));
    buffer_add(out, frame->function);
    buffer_add(out, frame->offset);
    if (!is_mark_last)
        print_enclosed(out, STR("_["), mark, STR("]"));
    print_enclosed(out, STR(":"), frame->file, STR(""));
    print_enclosed(out, STR(":"), frame->line, STR(""));
    if (names_module)
        print_enclosed(out, STR(" ["), frame->module, STR("]"));
    print_enclosed(out, STR(" <0x"), frame->address, STR(">"));
    if (is_mark_last)
        print_enclosed(out, STR("_["), mark, STR("]"));
}

void frame_print_unnamed(struct buffer *out, struct str module, struct str address)
{
    buffer_add_byte(out, '[');
    buffer_add(out, module.len ? module : STR("unknown"));
    print_enclosed(out, STR(" <"), address, STR(">"));
    buffer_add_byte(out, ']');
}

void frame_print_label(struct buffer *out, const char *prefix, struct str value)
{
    buffer_add(out, str_from(prefix));
    buffer_add(out, value.len ? value : STR("?"));
}

void frame_set_source(struct frame *frame, struct str source)
{
    struct str file = source;
    struct str line = take_line_and_discriminator(&file);
    frame->file = file.len ? file : source;
    frame->line = file.len ? line : STR("");
}

uint32_t frame_line_number(const struct frame *frame)
{
    struct str line = frame->line;
    uint64_t number;
    return str_to_u64(str_take_while(&line, is_digit), &number) ? (uint32_t)number : 0;
}

const char *const frame_part_names[] = {"function", "line", "file", "module", NULL};

bool frame_print_part(struct buffer *out, struct str text, enum frame_part part)
{
    struct frame frame = frame_parse(text);
    bool has_file = frame.file.len && !str_equal(frame.file, STR("??"));
    if (part == PART_MODULE && frame.module.len) {
        print_enclosed(out, STR("["), frame.module, STR("]"));
    } else if (part == PART_LINE && has_file) {
        buffer_add(out, frame.file);
        print_enclosed(out, STR(":"), str_take_until(&frame.line, ' '), STR(""));
    } else if (part == PART_FILE && has_file) {
        buffer_add(out, frame.file);
    } else {
        frame_print(out, &(struct frame){.function = frame.function, .mark = frame.mark});
        return part == PART_FUNCTION;
    }
    return true;
}

static bool is_plain_name_byte(char c)
{
    return c != '<' && c != '[' && c != ' ';
}

void frame_print_short(struct buffer *out, struct str text)
{
    /* Most names have no bracket that starts arguments, and no blank that ends a return type. */
    if (str_all(frame_without_last_mark(text), is_plain_name_byte)) {
        buffer_add(out, text);
        return;
    }
    struct str function = frame_parse(text).function;
    symbol_print_short(out, function);
    buffer_add(out, str_skip(text, function.len));
}

bool frame_has_mark(struct str text, char mark)
{
    return str_contains(text, (struct str){(const char[]){'_', '[', mark, ']'}, MARK_LEN});
}

struct str frame_with_mark_last(struct str text, struct buffer *scratch)
{
    size_t mark = frame_last_mark(text) ? STR_NOWHERE : find_inner_mark(text);
    if (mark == STR_NOWHERE)
        return text;
    buffer_set(scratch, str_head(text, mark));
    buffer_add(scratch, str_skip(text, mark + MARK_LEN));
    buffer_add(scratch, str_slice(text, mark, mark + MARK_LEN));
    return buffer_str(scratch);
}

bool *frame_match_all(const struct names *names, struct pattern *pattern)
{
    bool *matches = memory_new(names_count(names), sizeof *matches);
    struct buffer scratch = {0};
    for (name_id name = 0; name < names_count(names); name++) {
        struct str text = frame_with_mark_last(names_text(names, name), &scratch);
        matches[name] = pattern_match(pattern, str_trim_end(frame_without_last_mark(text)));
    }
    buffer_deinit(&scratch);
    return matches;
}
