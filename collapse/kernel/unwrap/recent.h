/*
 * Copies of the last lines of the log that are not frames. They may say why a trace of no known
 * kind was printed, or show that a paste has gone on to another dump.
 */
#pragma once

#include "collapse/kernel/unwrap/wrapper.h"

#define RECENT_LINES 32

/* What a person puts between the pieces of a paste. */
enum paste_mark {
    MARK_BLANK = 1,
    MARK_CODE_FENCE = 2,
    MARK_OMISSION = 4
};

struct recent_line {
    uint64_t number;
    struct buffer text;
};

struct recent_lines {
    struct recent_line lines[RECENT_LINES];
    size_t count;                /* of all that were added */
    struct unwrapper *unwrapper; /* borrowed */
    struct pattern *routine;
    struct pattern *omission;
};

void recent_lines_init(struct recent_lines *recent, struct unwrapper *unwrapper);
void recent_lines_deinit(struct recent_lines *recent);

void recent_lines_add(struct recent_lines *recent, struct str text, uint64_t number);

/* The line that came just before the one of this number, or an empty one if it was not added. */
struct str recent_lines_before(const struct recent_lines *recent, uint64_t number);

/*
 * The last message after line number `after` that has the host and the caller of `line`. Registers
 * and other lines that every dump has are skipped. Empty if there is none.
 */
struct str recent_lines_find_above(struct recent_lines *recent, const struct log_line *line,
                                   uint64_t after);

/* The set of paste_marks among the lines after line number `after`. */
unsigned recent_lines_marks(struct recent_lines *recent, uint64_t after);
