/* Recursion counted once: of the frames of one function in a stack, only the outermost counts. */
#pragma once

#include "common/profile/tree.h"

/* By node: its place in a depth-first walk. Caller frees. */
uint32_t *preorder_positions(const struct tree *tree);

/*
 * `keys` has an id below `key_count` for each node, or NO_NAME. Tells for each node whether it
 * has a key that none of its ancestors has. Caller frees.
 */
bool *outermost_find(const struct tree *tree, const name_id *keys, size_t key_count);
