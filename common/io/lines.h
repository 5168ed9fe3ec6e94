/* Cleans up text that was saved or pasted: CRLF, byte order marks, colour escapes, NULs, quotes. */
#pragma once

#include "common/base/str.h"

/* The limit on the length of a line, and so of a folded stack. */
#define MAX_LINE ((size_t)16 << 20)
#define MAX_LINE_TEXT "16 MiB"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct survey {
    size_t line_feeds;
    bool needs_scrub; /* there is a NUL or an ESC */
};

/* Counts the lines and looks for bytes to scrub. This is the only pass over every byte. */
struct survey lines_survey(struct str text);

/*
 * Removes colour escapes and the NULs that start a line, and squeezes any other run of NULs to
 * one. Returns the new length. An incomplete escape at the end is left for a later call.
 */
size_t lines_scrub(char *text, size_t len);

static inline bool is_line_padding(char c)
{
    return (unsigned char)c <= ' ' && (is_blank(c) || c == '\r' || c == '\0');
}

/* Removes and returns the first line, less its end, trailing blanks and any byte order mark. */
static inline struct str lines_take(struct str *text)
{
    struct str line = str_head(*text, str_find_byte(*text, '\n'));
    *text = str_skip(*text, line.len + 1);
    str_take_last_while(&line, is_line_padding);

    /* Serial consoles send LF CR, and `cat` leaves byte order marks in mid-file. */
    while (str_eat_prefix(&line, STR("\r")) || str_eat_prefix(&line, STR(BYTE_ORDER_MARK)))
        continue;
    return line;
}

/*
 * Removes the "> > " of quoted mail, and keeps the indent of what was quoted. Some mailers quote
 * with "| ". That is removed only with `bar_quotes`, since some formats start lines with a bar.
 */
static inline struct str line_unquote(struct str line, bool bar_quotes)
{
    struct str rest = str_trim_start(line);
    while (str_eat_prefix(&rest, STR(">")) || (bar_quotes && str_eat_prefix(&rest, STR("|")))) {
        line = str_skip(rest, str_first(rest) == ' ');
        rest = str_trim_start(rest);
    }
    return line;
}
