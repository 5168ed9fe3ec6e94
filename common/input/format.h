/*
 * What a format gives the driver. A parser never opens, prints or exits: it is handed clean lines
 * or an open source, and yields samples and notes to its sink. So tests and fuzzers need no files.
 */
#pragma once

#include "common/input/signature.h"
#include "common/input/sink.h"
#include "common/io/reader.h"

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

    /* Such text is often copied from a web page, so a no-break space is read as a blank. */
    bool is_pasted;

    /* The settings and the sink outlive the parser. */
    void *(*create)(const void *settings, struct sink *sink);
    void (*finish)(void *parser); /* optional: called once, after the last file */
    void (*destroy)(void *parser);

    /* For a format of lines. Each is as lines_take() gives it, and valid only during the call. */
    void (*line)(void *parser, struct str line);
    /* Optional, after each line: takes off those that it foresaw, counting them in sink->at. */
    void (*take_foreseen)(void *parser, struct str *lines);
    /* Optional: completes what is open and forgets the file's state. Also called at each cut. */
    void (*end_of_file)(void *parser);

    /* With these two, such a format runs on threads. `merge` follows the merging of the sinks. */
    cut_finder *find_cut;
    void (*merge)(void *into, const void *from);

    /*
     * Optional, for what has to see the input in order. It follows each block, in their order and
     * never twice at once, with the parser that read the block and the first one that was created.
     * That one may be parsing meanwhile. `ends_file` is set for a file's last block.
     */
    void (*pass_on)(void *first, void *parser, bool ends_file);
    bool (*needs_order)(const void *settings); /* whether to call that, since threads wait for it */

    /* For a format of bytes: reads one file, and reports on the source what is wrong with it. */
    void (*read)(void *parser, struct source *source);
    bool follows_pipes;          /* see source_follow() */
    const char *directory_entry; /* optional: the file to read in a directory that is given */
};

/* Hands a block's lines to the parser, counting them in sink->at. Stops if the sink fails. */
void format_feed(const struct format *format, void *parser, struct sink *sink,
                 const struct block *block);
