/*
 * Lays moments out along a clock. A sample gets the length that it stands for, and what ran at the
 * same time goes on tracks of its own, so that nothing overlaps.
 */
#pragma once

#include "common/profile/tree.h"

#define NO_MOMENT UINT32_MAX

struct track {
    uint32_t first; /* positions in the tree's moments */
    uint32_t last;
};

struct tracks {
    const struct tree *tree;
    int64_t period; /* how long an instant lasts, or 0 if its weight says that */
    node_id *roots; /* by node: its outermost frame */
    uint32_t *next; /* by moment: the one after it on its track, or NO_MOMENT */
    ARRAY(struct track) list;
};

/* The tree's moments must be in the order of time. False if they need too many tracks. */
bool tracks_init(struct tracks *tracks, const struct tree *tree);
void tracks_deinit(struct tracks *tracks);

/* When a moment ends. Where nothing idle lies between, that is just when the next one starts. */
int64_t tracks_end_of(const struct tracks *tracks, uint32_t index);
