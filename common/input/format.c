#include "common/input/format.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* The text itself, or a changed copy in `scratch`. */
static struct str with_plain_blanks(struct str text, struct buffer *scratch)
{
    if (str_find_byte(text, NO_BREAK_SPACE[0]) == STR_NOWHERE)
        return text;
    while (text.len) {
        struct str part = str_head(text, str_find(text, STR(NO_BREAK_SPACE)));
        buffer_add(scratch, part);
        text = str_skip(text, part.len);
        if (str_eat_prefix(&text, STR(NO_BREAK_SPACE)))
            buffer_add_byte(scratch, ' ');
    }
    return buffer_str(scratch);
}

void format_feed(const struct format *format, void *parser, struct sink *sink,
                 const struct block *block)
{
    sink->at.line = block->first_line - 1;
    struct buffer scratch = {0};
    struct str lines = block_text(block);
    sink->unread = format->is_pasted ? with_plain_blanks(lines, &scratch) : lines;
    while (sink->unread.len && !sink->failure.status) {
        sink->at.line++;
        format->line(parser, lines_take(&sink->unread));
    }
    sink->unread = (struct str){0};
    buffer_deinit(&scratch);
    if (block->is_whole && format->end_of_file)
        format->end_of_file(parser);
}
