/* What a depth-first walk of the call tree tells, found with no recursion. */
#pragma once

#include "common/profile/tree.h"

/* By node: its place in the walk. A subtree's places are consecutive. Caller frees. */
uint32_t *preorder_positions(const struct tree *tree);

/*
 * For counting recursion once. `keys` gives each node an id below `key_count`, or NO_NAME. Tells
 * for each node whether it has a key that none of its callers has. Caller frees.
 */
bool *preorder_find_outermost(const struct tree *tree, const name_id *keys, size_t key_count);
