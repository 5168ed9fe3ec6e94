/* The depth-first order of a call tree, and what follows from it. Nothing here recurses. */
#pragma once

#include "common/profile/tree.h"

/* Each node's position in that order. A subtree's positions are consecutive. Caller frees. */
uint32_t *preorder_positions(const struct tree *tree);

/*
 * For counting recursion once. `keys` gives each node an id below `key_count`, or NO_NAME. Tells
 * for each node whether it has a key that none of its callers has. Caller frees.
 */
bool *preorder_find_outermost(const struct tree *tree, const name_id *keys, size_t key_count);
