/*
 * Text as lines. A reader takes a source's bytes as large blocks of whole lines, and removes colour
 * escapes and stray NULs. lines_take() then splits a block, whatever its line endings. The caller
 * owns each block, so that it can hand blocks to other threads.
 */
#pragma once

#include "common/io/source.h"

/* The limit on the length of a line, and so of a folded stack. */
#define MAX_LINE ((size_t)16 << 20)
#define MAX_LINE_TEXT "16 MiB"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Large enough to make system calls rare, and small enough to be parsed from the L2 cache. */
#define READER_BLOCK_SIZE ((size_t)256 << 10)

struct block {
    struct buffer bytes;
    uint64_t first_line;
    bool is_whole; /* it ends at a cut, or at the end of the input */
};

static inline struct str block_text(const struct block *block)
{
    return buffer_str(&block->bytes);
}

/*
 * A cut is a place between two records, after which another thread may take over. Returns the
 * offset of the last cut in the lines, or 0 if there is none.
 */
typedef size_t cut_finder(struct str lines);

struct reader {
    struct source *source;
    struct buffer carry; /* text that has been read, and will start the next block */
    bool has_ended;
    bool splits_lines; /* a long line comes in several blocks, and has no limit: for JSON and XML */
};

void reader_deinit(struct reader *reader);

/* Refills the block, whose bytes the caller frees. `find_cut` may be NULL. False at the end. */
bool reader_next(struct reader *reader, struct block *block, cut_finder *find_cut);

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
