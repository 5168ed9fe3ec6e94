/* The functions of a call tree with their self and total weights, heaviest first. */
#pragma once

#include "common/profile/tree.h"

enum measure {
    MEASURE_SELF,  /* of the stacks that end in the function */
    MEASURE_TOTAL, /* of the stacks that have it anywhere, each counted once */
    MEASURES,
};

enum ranking_kind {
    RANK_FUNCTIONS, /* every function */
    RANK_CALLERS,   /* the weight of the matching frames, split by their callers */
    RANK_CALLEES,   /* the frames that matching frames call */
};

struct ranking_row {
    struct str name;
    weight_t weights[MEASURES][2]; /* for each enum column */
};

typedef ARRAY(struct ranking_row) ranking;

static inline bool ranking_row_has_weight(const struct ranking_row *row)
{
    return row->weights[MEASURE_TOTAL][COLUMN_SELF] || row->weights[MEASURE_TOTAL][COLUMN_BEFORE];
}

/*
 * A differential is ordered by the size of the change. `matches` has a flag for each name, and is
 * NULL for RANK_FUNCTIONS. The names belong to the tree, and the caller deinits the array.
 */
ranking ranking_make(const struct tree *tree, enum ranking_kind kind, const bool *matches,
                     enum measure order);

/* The weights of all matching frames as one function. Its total is the matched share. */
struct ranking_row ranking_weigh_matches(const struct tree *tree, const bool *matches);
