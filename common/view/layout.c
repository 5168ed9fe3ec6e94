#include "common/view/layout.h"

void layout_deinit(struct layout *layout)
{
    array_deinit(&layout->frames);
    array_deinit(&layout->before);
    array_deinit(&layout->starts);
    array_deinit(&layout->slots);
    free(layout->moment_frames);
}

uint32_t layout_add_frame(struct layout *layout, uint32_t parent, node_id node)
{
    const struct tree *tree = layout->tree;
    uint32_t depth = node == TREE_ROOT ? 0 : layout->frames.items[parent].depth + 1;
    array_push(&layout->frames, {.parent = parent, .depth = depth, .name = tree_name(tree, node)});
    if (tree->is_differential)
        array_push(&layout->before, {0});
    return (uint32_t)(layout->frames.count - 1);
}

/* Sums may pass WEIGHT_OVERFLOW here, but 2^32 weights cannot wrap around. */
void layout_add_weight(struct layout *layout, uint32_t frame, weight_t before, weight_t after)
{
    struct placed_frame *weighed = &layout->frames.items[frame];
    weighed->total = weighed->self += after;
    if (layout->before.count) {
        struct before *earlier = &layout->before.items[frame];
        earlier->total = earlier->self += before;
    }
}

void layout_sum_totals(struct layout *layout)
{
    struct placed_frame *frames = layout->frames.items;
    struct before *before = layout->before.items;
    for (size_t i = layout->frames.count; i-- > 1;) {
        uint32_t parent = frames[i].parent;
        frames[parent].descendants += frames[i].descendants + 1;
        frames[parent].total += frames[i].total;
        if (layout->before.count)
            before[parent].total += before[i].total;
    }
}

struct layout_walk {
    const struct tree *tree;
    enum sort_order order;
    struct branches branches;
    weight_t *totals;
    weight_t *totals_before; /* NULL unless it is a differential */
    node_list stack;         /* the nodes that wait for their turn to be placed */
};

static int compare_siblings(const void *left, const void *right, void *argument)
{
    const struct layout_walk *walk = argument;
    node_id a = *(const node_id *)left;
    node_id b = *(const node_id *)right;
    if (walk->order != SORT_NAME && walk->totals[a] != walk->totals[b])
        return walk->totals[a] > walk->totals[b] ? -1 : 1;
    const weight_t *before = walk->totals_before;
    if (walk->order == SORT_BOTH_WEIGHTS && before && before[a] != before[b])
        return before[a] > before[b] ? -1 : 1;
    return str_compare(tree_text(walk->tree, a), tree_text(walk->tree, b));
}

/* Pushes the rightmost child first, so that the leftmost is the first to come off the stack. */
static void push_children(struct layout_walk *walk, node_id parent)
{
    const uint32_t *range = &walk->branches.first[parent];
    node_id *children = walk->branches.nodes + range[0];
    size_t count = range[1] - range[0];
    if (count > 1)
        qsort_r(children, count, sizeof *children, compare_siblings, walk);
    while (count--) {
        node_id child = children[count];
        if (walk->totals[child] || (walk->totals_before && walk->totals_before[child]))
            array_push(&walk->stack, child);
    }
}

void layout_init(struct layout *layout, const struct tree *tree, enum sort_order order)
{
    *layout = (struct layout){tree, order};
    array_reserve_to_fill(&layout->frames, tree_size(tree));
    struct layout_walk walk = {
        .tree = tree,
        .order = order,
        .totals = tree_totals(tree, COLUMN_SELF),
        .totals_before = tree->is_differential ? tree_totals(tree, COLUMN_BEFORE) : NULL,
    };
    branches_init(&walk.branches, tree);
    uint32_t *frames = memory_new(tree_size(tree), sizeof *frames); /* by node */

    array_push(&walk.stack, TREE_ROOT);
    while (walk.stack.count) {
        node_id node = walk.stack.items[--walk.stack.count];
        frames[node] = layout_add_frame(layout, frames[tree_parent(tree, node)], node);
        layout_add_weight(layout, frames[node], tree_before(tree, node), tree_self(tree, node));
        push_children(&walk, node);
    }
    layout_sum_totals(layout);
    if (tree->moments.count)
        layout->moment_frames = memory_new(tree->moments.count, sizeof *layout->moment_frames);
    for (size_t i = 0; i < tree->moments.count; i++)
        layout->moment_frames[i] = frames[tree->moments.items[i].node];

    free(frames);
    array_deinit(&walk.stack);
    branches_deinit(&walk.branches);
    free(walk.totals_before);
    free(walk.totals);
}

bool layout_widen(struct layout *layout, weight_t total)
{
    struct placed_frame *root = &layout->frames.items[0];
    if (total < root->total)
        return false;
    root->self += total - root->total;
    root->total = total;

    /* Both profiles of a differential get that width, so that they have one scale. */
    struct before *before = layout->before.items;
    if (before && total > before->total) {
        before->self += total - before->total;
        before->total = total;
    }
    return true;
}

weight_t layout_vanished(const struct layout *layout)
{
    weight_t vanished = 0;
    for (size_t i = 0; i < layout->before.count; i++) {
        if (!layout->frames.items[i].total)
            vanished = weight_add(vanished, layout->before.items[i].self);
    }
    return vanished;
}

/*
 * In a flame graph a frame follows its left sibling, and `edges` has that place for each depth. "a"
 * sorts before "a;b", so in name order a frame's own weight lies left of its children. The root's
 * own weight is the room that layout_widen() adds, which lies at the right.
 */
static weight_t find_start(const struct layout *layout, size_t index, weight_list *edges)
{
    const struct placed_frame *frame = &layout->frames.items[index];
    array_extend(edges, frame->depth + (size_t)2);
    weight_t *edge = &edges->items[frame->depth];
    weight_t start = edge[0];
    edge[0] = start + frame->total;
    edge[1] = start + (index && layout->order == SORT_NAME ? frame->self : 0);
    return start;
}

visible_list layout_find_visible(const struct layout *layout, uint32_t zoomed,
                                 struct width_limit limit)
{
    const struct placed_frame *frames = layout->frames.items;
    const weight_t *starts = layout->starts.items;
    weight_t whole = layout_width(layout, zoomed);
    visible_list visible = {0};
    weight_list edges = {0};
    for (uint32_t i = zoomed; i <= zoomed + frames[zoomed].descendants; i++) {
        weight_t start = starts ? starts[i] - starts[zoomed] : find_start(layout, i, &edges);
        if (i == zoomed || width_limit_admits(limit, layout_width(layout, i), whole))
            array_push(&visible, {i, start});
        else
            i += frames[i].descendants;
    }
    array_deinit(&edges);
    return visible;
}
