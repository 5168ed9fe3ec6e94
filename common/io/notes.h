/*
 * Notes tell the user what a run left out, cut short or clamped. They are gathered while it runs,
 * one for each cause, and printed at its end:
 *
 *     collapse-perf: 3 lines not understood (first at out.txt:43)
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/memory.h"

struct location {
    const char *file;
    uint32_t input; /* the file's place on the command line */
    uint64_t line;  /* from 1; 0 in a binary file */
};

/* How often something happened, and where first. */
struct tally {
    uint64_t count;
    struct location first;
};

/* Reads as "3 UNITs REASON (first at FILE:LINE); ADVICE". Kinds are compared by address. */
struct note_kind {
    const char *unit; /* a singular that takes an "s" */
    const char *reason;
    const char *advice; /* the flag that would keep them, or NULL */
};

struct counted_note {
    const struct note_kind *kind;
    struct tally tally;
};

enum verbosity {
    VERBOSITY_NORMAL,
    VERBOSITY_QUIET,
    VERBOSITY_VERBOSE,
};

/* Empty when zeroed. */
struct notes {
    ARRAY(struct counted_note) counted;
    struct buffer remarks; /* a line each */
    struct buffer totals;  /* a line each */
};

/* The ending for a noun that follows this count: "s" or nothing. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Negative if `a` comes first in the input. */
int location_compare(struct location a, struct location b);

/* Adds "FILE:LINE". */
void location_print(struct buffer *out, struct location at);

void tally_add(struct tally *tally, uint64_t count, struct location at);

void notes_deinit(struct notes *notes);

/* The kind must outlive the notes. */
void notes_count(struct notes *notes, const struct note_kind *kind, uint64_t count,
                 struct location at);

/* How many of this kind have been counted. */
uint64_t notes_counted(const struct notes *notes, const struct note_kind *kind);

/* Adds the note for a tally that the caller has kept. The kind need not outlive the call. */
void notes_add_tally(struct notes *notes, const struct note_kind *kind, struct tally tally);

/* Adds a note with no count. The same text is kept only once. */
PRINTF_LIKE(2, 3) void notes_remark(struct notes *notes, const char *format, ...);

/* Adds a line that only -v shows. */
PRINTF_LIKE(2, 3) void notes_total(struct notes *notes, const char *format, ...);

void notes_merge(struct notes *into, const struct notes *from);

/* Prints to standard error, counted notes first and in the order of the input. */
void notes_print(struct notes *notes, enum verbosity verbosity);
