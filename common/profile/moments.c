#include "common/profile/moments.h"

int moment_compare(const void *left, const void *right)
{
    const struct moment *a = left;
    const struct moment *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return a->is_span - b->is_span;
}

struct interval tree_extent(const struct tree *tree)
{
    struct interval extent = {tree->moments.count ? INT64_MAX : 0, 0};
    array_for_each(moment, &tree->moments) {
        if (moment->time < extent.start)
            extent.start = moment->time;
        if (moment_end(moment) > extent.end)
            extent.end = moment_end(moment);
    }
    return extent;
}

/* Takes all weight off the tree, and returns what each node had. Caller frees. */
static weight_t *take_weights(struct tree *tree)
{
    weight_t *weights = memory_new(tree_size(tree), sizeof *weights);
    for (node_id node = 0; node < tree_size(tree); node++) {
        weights[node] = tree_self(tree, node);
        tree->nodes.items[node].self = 0;
    }
    tree->runs.count = 0;
    return weights;
}

/* False if nothing of the moment is inside. */
static bool clip(struct moment *moment, struct interval kept)
{
    if (!moment->is_span)
        return moment->time >= kept.start && moment->time < kept.end;
    int64_t start = moment->time > kept.start ? moment->time : kept.start;
    int64_t end = moment_end(moment) < kept.end ? moment_end(moment) : kept.end;
    if (start >= end)
        return false;
    moment->time = start;
    moment->weight = (uint64_t)(end - start);
    return true;
}

void tree_keep_interval(struct tree *tree, struct interval kept)
{
    free(take_weights(tree));
    size_t count = 0;
    array_for_each(moment, &tree->moments) {
        if (clip(moment, kept)) {
            tree_add(tree, moment->node, weight_of(moment->weight));
            tree->moments.items[count++] = *moment;
        }
    }
    tree->moments.count = count;
}

void tree_order_by_time(struct tree *tree)
{
    array_sort(&tree->moments, moment_compare);
    weight_t *old = take_weights(tree);
    array_for_each(moment, &tree->moments)
        tree_add(tree, moment->node, weight_of(moment->weight));
    for (node_id node = 0; node < tree_size(tree); node++)
        tree_add(tree, node, old[node] - tree_self(tree, node));
    free(old);
}

void tree_drop_times(struct tree *tree)
{
    array_deinit(&tree->moments);
    tree->keeps_times = false;
    *tree->units.clock = '\0';
}
