/* The moments of a call tree, which say when each part of its weight fell (see tree.h). */
#pragma once

#include "common/profile/clock.h"
#include "common/profile/tree.h"

static inline int64_t moment_end(const struct moment *moment)
{
    return moment->time + (moment->is_span ? (int64_t)moment->weight : 0);
}

/* Whether the moment starts and ends within the range of times. */
static inline bool moment_is_valid(const struct moment *moment)
{
    return moment->time >= 0 &&
           (!moment->is_span || moment->weight <= (uint64_t)(INT64_MAX - moment->time));
}

/* For qsort(): by time, and in the same order whatever order they were added in. */
int moment_compare(const void *left, const void *right);

/* From the first time to the last. A tree with no moments gives zero for both. */
struct interval tree_extent(const struct tree *tree);

/* Keeps the weight that fell in the interval, and of a span its part inside. */
void tree_keep_interval(struct tree *tree, struct interval kept);

/* Sorts the moments, and rebuilds the runs in that order. Weight that has no time comes last. */
void tree_order_by_time(struct tree *tree);

void tree_drop_times(struct tree *tree);
