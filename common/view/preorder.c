#include "common/view/preorder.h"

/* Fills `sizes` with the number of nodes in each subtree, its top included. */
static uint32_t *number_nodes(const struct tree *tree, uint32_t *sizes)
{
    node_id count = (node_id)tree_size(tree);
    for (node_id node = count; node-- > 1;)
        sizes[tree_parent(tree, node)] += ++sizes[node];

    uint32_t *positions = memory_new(count, sizeof *positions);
    uint32_t *taken = memory_new(count, sizeof *taken); /* by the children that have a position */
    for (node_id node = 1; node < count; node++) {
        node_id parent = tree_parent(tree, node);
        positions[node] = positions[parent] + 1 + taken[parent];
        taken[parent] += sizes[node];
    }
    free(taken);
    return positions;
}

uint32_t *preorder_positions(const struct tree *tree)
{
    uint32_t *sizes = memory_new(tree_size(tree), sizeof *sizes);
    uint32_t *positions = number_nodes(tree, sizes);
    free(sizes);
    return positions;
}

bool *preorder_find_outermost(const struct tree *tree, const name_id *keys, size_t key_count)
{
    uint32_t *sizes = memory_new(tree_size(tree), sizeof *sizes);
    uint32_t *positions = number_nodes(tree, sizes);
    node_id *order = memory_new(tree_size(tree), sizeof *order);
    for (node_id node = 1; node < tree_size(tree); node++)
        order[positions[node]] = node;

    uint32_t *covered_until = memory_new(key_count, sizeof *covered_until);
    bool *is_outermost = memory_new(tree_size(tree), sizeof *is_outermost);
    for (uint32_t position = 1; position < tree_size(tree); position++) {
        node_id node = order[position];
        if (keys[node] != NO_NAME && position >= covered_until[keys[node]]) {
            is_outermost[node] = true;
            covered_until[keys[node]] = position + sizes[node];
        }
    }
    free(covered_until);
    free(order);
    free(positions);
    free(sizes);
    return is_outermost;
}
