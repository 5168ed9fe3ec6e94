#include "common/view/label.h"

#include "common/profile/frame.h"
#include "common/profile/symbol.h"
#include "common/view/utf8.h"

#define ELLIPSIS STR("..")

/* With less room, an ellipsis would take the place of most of the letters. */
#define MIN_COLUMNS_FOR_ELLIPSIS 7

static bool add_if_fitting(struct buffer *out, struct str prefix, struct str text, size_t columns)
{
    if (columns < prefix.len || utf8_fit_columns(text, columns - prefix.len).len < text.len)
        return false;
    buffer_add(out, prefix);
    buffer_add(out, text);
    return true;
}

static void add_function(struct buffer *out, struct str function, size_t columns)
{
    struct symbol_levels levels = symbol_find_levels(function);
    struct str bare = str_skip(function, levels.function);
    if (add_if_fitting(out, STR(""), function, columns) ||
        add_if_fitting(out, ELLIPSIS, str_skip(function, levels.class), columns) ||
        add_if_fitting(out, ELLIPSIS, bare, columns) || add_if_fitting(out, STR(""), bare, columns))
        return;
    struct str ending = columns < MIN_COLUMNS_FOR_ELLIPSIS ? STR("") : ELLIPSIS;
    buffer_add(out, utf8_fit_columns(bare, columns - ending.len));
    buffer_add(out, ending);
}

void label_add(struct buffer *out, struct str name, size_t columns)
{
    struct buffer marked = {0};
    struct buffer shorter = {0};
    name = frame_without_last_mark(frame_with_mark_last(name, &marked));
    if (!add_if_fitting(out, STR(""), name, columns)) {
        frame_print_short(&shorter, name);
        struct str text = buffer_str(&shorter);
        if (!add_if_fitting(out, STR(""), text, columns))
            add_function(out, symbol_without_arguments(frame_parse(text).function), columns);
    }
    buffer_deinit(&shorter);
    buffer_deinit(&marked);
}
