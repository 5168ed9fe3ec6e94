#include "render/flamegraph/layout/merged.h"

/* A node that waits for its turn to be placed. */
struct pending_node {
    node_id node;
    uint32_t parent_frame;
};

struct walk {
    const struct tree *tree;
    enum sort_order order;
    struct branches branches;
    weight_t *totals;
    weight_t *totals_before; /* NULL unless it is a differential */
    ARRAY(struct pending_node) stack;
};

static int compare_siblings(const void *left, const void *right, void *argument)
{
    const struct walk *walk = argument;
    node_id a = *(const node_id *)left;
    node_id b = *(const node_id *)right;
    if (walk->order != SORT_NAME && walk->totals[a] != walk->totals[b])
        return walk->totals[a] > walk->totals[b] ? -1 : 1;
    return str_compare(tree_text(walk->tree, a), tree_text(walk->tree, b));
}

/* The rightmost first, since the stack gives its last node first. */
static void push_children(struct walk *walk, node_id parent, uint32_t frame)
{
    const uint32_t *range = &walk->branches.first[parent];
    node_id *children = walk->branches.nodes + range[0];
    size_t count = range[1] - range[0];
    if (count > 1)
        qsort_r(children, count, sizeof *children, compare_siblings, walk);
    while (count--) {
        node_id child = children[count];
        if (walk->totals[child] || (walk->totals_before && walk->totals_before[child]))
            array_push(&walk->stack, {child, frame});
    }
}

static void place_moments(struct layout *layout, const struct tree *tree, const uint32_t *frames)
{
    layout->moment_frames = memory_new(tree->moments.count, sizeof *layout->moment_frames);
    for (size_t i = 0; i < tree->moments.count; i++)
        layout->moment_frames[i] = frames[tree->moments.items[i].node];
}

void merged_place(struct layout *layout, const struct tree *tree, enum sort_order order)
{
    struct walk walk = {
        .tree = tree,
        .order = order,
        .totals = tree_totals(tree, COLUMN_SELF),
        .totals_before = tree->is_differential ? tree_totals(tree, COLUMN_BEFORE) : NULL,
    };
    branches_init(&walk.branches, tree);
    uint32_t *frames = tree->moments.count ? memory_new(tree_size(tree), sizeof *frames) : NULL;

    array_push(&walk.stack, {.node = TREE_ROOT});
    while (walk.stack.count) {
        struct pending_node next = walk.stack.items[--walk.stack.count];
        uint32_t frame = layout_add_frame(layout, tree, next.parent_frame, next.node);
        layout_add_weight(layout, frame, tree_before(tree, next.node), tree_self(tree, next.node));
        push_children(&walk, next.node, frame);
        if (frames)
            frames[next.node] = frame;
    }
    if (frames)
        place_moments(layout, tree, frames);

    free(frames);
    array_deinit(&walk.stack);
    branches_deinit(&walk.branches);
    free(walk.totals_before);
    free(walk.totals);
}
