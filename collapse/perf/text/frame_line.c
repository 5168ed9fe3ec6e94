#include "collapse/perf/text/frame_line.h"

static struct str take_offset(struct str *text)
{
    struct str rest = *text;
    struct str digits = str_take_last_while(&rest, is_hex_digit);
    if (!digits.len || !str_eat_suffix(&rest, STR("+0x")))
        return STR("");
    *text = rest;
    return digits;
}

/* Where the '(' is that the text's last byte closes. */
static size_t find_opener(struct str text)
{
    size_t depth = 0;
    for (size_t at = text.len; at-- > 0;) {
        if (text.data[at] == ')')
            depth++;
        else if (text.data[at] == '(' && --depth == 0)
            return at;
    }
    return STR_NOWHERE;
}

/* Where " (module)" starts. An argument list has no blank before it. */
static size_t find_module(struct str text)
{
    if (str_last(text) != ')')
        return STR_NOWHERE;
    size_t opener = find_opener(text);
    if (opener != STR_NOWHERE && opener > 0 && is_blank(text.data[opener - 1]))
        return opener - 1;
    return str_find(text, STR(" (/")); /* a path need not pair its brackets */
}

/* Where " (/usr/bi" starts, in a line that was cut. */
static size_t find_cut_module(struct str text)
{
    size_t opener = str_find_last_byte(text, '(');
    if (opener == STR_NOWHERE || !str_ends_with(str_head(text, opener), STR(" ")))
        return STR_NOWHERE;
    struct str module = str_skip(text, opener + 1);
    bool is_module = str_first(module) == '/' || str_first(module) == '[' ||
                     str_starts_with(STR("inlined"), module);
    return is_module && str_find_byte(module, ')') == STR_NOWHERE ? opener - 1 : STR_NOWHERE;
}

bool frame_line_parse(struct str line, struct frame_line *parsed)
{
    *parsed = (struct frame_line){0};
    struct perf_frame *frame = &parsed->frame;
    frame->address = str_take_word(&line);
    if (!str_all(frame->address, is_hex_digit))
        return false;

    size_t module_start = find_module(line);
    if (module_start != STR_NOWHERE) {
        frame->module = str_slice(line, module_start + strlen(" ("), line.len - 1);
        take_offset(&frame->module); /* -F +dsoff */
        str_eat_suffix(&frame->module, STR(" (deleted)"));
    } else {
        module_start = find_cut_module(line);
        parsed->is_cut = module_start != STR_NOWHERE;
    }
    frame->symbol = str_trim_start(str_head(line, module_start));
    parsed->offset = take_offset(&frame->symbol);
    return true;
}

static bool is_line_number_byte(char c)
{
    return is_digit(c) || c == '?';
}

bool source_line_parse(struct str line, struct str *source)
{
    str_eat_suffix(&line, STR(" (inlined)"));
    *source = str_trim_start(line);

    struct str rest = source_without_discriminator(*source);
    if (str_eat_suffix(&rest, STR("]")))
        return str_take_last_while(&rest, is_hex_digit).len && str_last(rest) == '[';
    return str_take_last_while(&rest, is_line_number_byte).len && str_last(rest) == ':';
}
