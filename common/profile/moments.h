/* What is done with the times of a call tree. */
#pragma once

#include "common/profile/clock.h"
#include "common/view/transform.h"

static inline int64_t moment_end(const struct moment *moment)
{
    return moment->time + (moment->is_span ? (int64_t)moment->weight : 0);
}

/* Whether the moment may be added to a tree: no time of it is out of range. */
static inline bool moment_is_valid(const struct moment *moment)
{
    return moment->time >= 0 &&
           (!moment->is_span || moment->weight <= (uint64_t)(INT64_MAX - moment->time));
}

/* For qsort(): by time, and in the same order whatever order they were added in. */
int moment_compare(const void *left, const void *right);

/* From the first time to the last, which is zero to zero in a tree with none. */
struct interval tree_extent(const struct tree *tree);

/* Keeps the weight that fell in the interval, and of a span its part inside. */
void tree_select_interval(struct tree *tree, struct interval kept, struct loss *loss);

/* Has the runs follow the times, with the weight that has none last. The tree keeps order. */
void tree_order_by_time(struct tree *tree);

void tree_drop_times(struct tree *tree);
