/*
 * The comments that say what the numbers mean, and what was recorded:
 *
 *     # flamefold unit=ns clock=uptime period=1003009
 *     # flamefold program=redis-server
 *     # flamefold event=cpu-clock
 *     # flamefold duration=10.02
 *     # flamefold missing=lost samples (12)
 *     # flamefold changed=parse;scan;
 *
 * The first line holds for the stacks that follow it. The others give one fact each, to the end of
 * the line, and add up over the whole input.
 */
#pragma once

#include "common/profile/tree.h"

/* The mean weight of one sample in each column, or 0. */
struct periods {
    double self;
    double before;
};

/* What one comment says. */
struct folded_header {
    struct units units;
    struct periods periods;
    bool denies_differential; /* though every line ends in two numbers */

    bool has_fact;
    struct account account; /* with that fact alone */
    bool is_judged;
    struct str changed; /* names, each followed by a ';' */
};

/* A comment that is not ours gives an empty header. */
struct folded_header folded_header_parse(struct str comment);

/* Adds nothing if there is nothing to state. */
void folded_header_print(struct buffer *out, const struct tree *tree, bool denies_differential);
