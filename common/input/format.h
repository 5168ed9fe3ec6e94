/*
 * A format is a parser, with the facts that the driver needs about it. A parser never opens, prints
 * or exits: it is handed clean lines or an open source, and yields samples and notes to its sink.
 * So tests and fuzzers need no files.
 *
 * The driver calls, in this order:
 *
 *     create, (line... end_of_file | read) for each file, finish, destroy
 */
#pragma once

#include "common/input/signature.h"
#include "common/input/sink.h"
#include "common/io/lines.h"

/* How a format of lines is parsed on several threads, each with its own parser and sink. */
struct parallel_parsing {
    cut_finder *find_cut;

    /* Optional: adds one parser's counts to another's, after their sinks have been merged. */
    void (*merge)(void *into, const void *from);

    /*
     * Optional, for a stage that must see the input in order. It is called after each block, in
     * the order of the blocks and never twice at once. `parser` has read the block. `first` is
     * the first parser, which owns the stage and the run's sink. It parses no block itself,
     * unless it is the only parser.
     */
    void (*pass_on)(void *first, void *parser, bool ends_file);

    /*
     * Optional, for a line that changes how later blocks are read. It is called before each block
     * is parsed, in the order of the blocks and never twice at once.
     */
    void (*preview)(void *first, void *parser, struct str lines);
};

struct format {
    const struct signature *signature; /* NULL for a format that takes every kind */
    const char *record;                /* what the input is made of: "sample", "call trace" */
    size_t settings_size;              /* zeroed settings must be the defaults */

    /*
     * A file that looks like another kind is refused only if it yields no record, since logs hold
     * all sorts of text. A format that would find false records in such a file refuses at once.
     */
    bool refuses_at_once;

    /* The message for text of no known kind that yields no record. NULL if that is no mistake. */
    const char *wrong_text;

    /* The text is often copied from a web page, so a no-break space is read as a blank. */
    bool is_pasted;

    /* The settings and the sink outlive the parser. */
    void *(*create)(const void *settings, struct sink *sink);
    void (*finish)(void *parser); /* optional */
    void (*destroy)(void *parser);

    /* For a format of lines. A line is as lines_take() gives it, and valid only during the call. */
    void (*line)(void *parser, struct str line);
    /* Optional: completes the open record and forgets the file's state. Also called at each cut. */
    void (*end_of_file)(void *parser);
    const struct parallel_parsing *parallel; /* NULL for a format with one parser */

    /* For a format of bytes: reads one file, and reports on the source what is wrong with it. */
    void (*read)(void *parser, struct source *source);
    const struct signature *binary; /* with `line` too: the kind of file that goes to `read` */
    bool follows_pipes;             /* see source_follow() */
    const char *directory_entry;    /* optional: the file to read in a directory that is given */
};

/* Hands a block's lines to the parser, counting them in sink->at. Stops if the sink fails. */
void format_feed(const struct format *format, void *parser, struct sink *sink,
                 const struct block *block);
