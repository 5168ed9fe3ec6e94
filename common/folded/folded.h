/* The folded format, "root;...;leaf WEIGHT". No other module reads or writes it. */
#pragma once

#include "common/cli/options.h"
#include "common/input/format.h"
#include "common/io/output.h"

struct folded_settings {
    bool no_diff;          /* a name may end in a number on every line */
    bool keeps_order;      /* fill the tree's runs */
    bool keeps_times;      /* fill its moments, which the runs then follow */
    bool keeps_blanks;     /* at the end of a name: for a program that passes lines on */
    bool allows_threads;   /* to parse on: the order of the tree's nodes and names may then vary */
    bool allows_only_junk; /* text with no stack at all is the caller's to report */
};

/* --no-diff, whose field lies in a struct folded_settings. */
extern const struct option folded_options[];

/* Fills the sink's tree, as a differential if every line has two weights. */
extern const struct format folded_format;

/* Initialises `into` with the tree that this format's parser would give if its input ended here. */
void folded_snapshot(struct tree *into, const void *state);

/* Reads files (none: standard input) as input_read() does. */
enum status folded_load(struct sink *sink, const struct folded_settings *settings,
                        char *const *paths, size_t path_count);

/* Exits if the stacks together weigh more than the limit: for a program that shows totals. */
void folded_require_sums(const struct tree *tree);

/* Takes " 100" off the end. It needs the blank. */
bool folded_take_weight(struct str *text, weight_t *weight);

/* Why the tree cannot be written (a sum or a stack is over its limit), or NULL. */
const char *folded_check(const struct tree *tree);

/*
 * Writes merged lines in byte order, or in input order where the tree keeps that, and two weights
 * a line for a differential. Timed lines are always in byte order. Returns the number of lines.
 */
size_t folded_write(const struct tree *tree, struct output *output);

/* Checks the tree and writes it to `path`, as output_open() takes that. Exits on failure. */
size_t folded_save(const struct tree *tree, const char *path);
