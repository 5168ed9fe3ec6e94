#include "common/profile/tree.h"

#include "common/base/hash.h"

void tree_init(struct tree *tree)
{
    *tree = (struct tree){0};
    array_push(&tree->nodes, {.parent = TREE_ROOT, .name = NO_NAME});
}

void tree_init_like(struct tree *tree, const struct tree *model)
{
    tree_init(tree);
    tree->is_differential = model->is_differential;
    tree->keeps_order = model->keeps_order;
    tree->keeps_times = model->keeps_times;
    tree->units = model->units;
    tree->account = model->account;
}

void tree_deinit(struct tree *tree)
{
    names_deinit(&tree->names);
    names_deinit(&tree->changed);
    array_deinit(&tree->nodes);
    index_deinit(&tree->children);
    array_deinit(&tree->before);
    array_deinit(&tree->runs);
    array_deinit(&tree->moments);
}

name_id tree_intern(struct tree *tree, struct str name)
{
    name_id known = names_find(&tree->names, name);
    if (known != NO_NAME)
        return known;
    if (str_find_byte(name, ';') == STR_NOWHERE && str_find_byte(name, '\n') == STR_NOWHERE)
        return names_intern(&tree->names, name);

    struct buffer legal = {0};
    buffer_add(&legal, name);
    buffer_replace_byte(&legal, ';', ':');
    buffer_replace_byte(&legal, '\n', ' ');
    name_id id = names_intern(&tree->names, buffer_str(&legal));
    buffer_deinit(&legal);
    return id;
}

static inline bool is_child(const struct tree *tree, node_id node, node_id parent, name_id name)
{
    return tree_parent(tree, node) == parent && tree_name(tree, node) == name;
}

node_id tree_child(struct tree *tree, node_id parent, name_id name)
{
    /*
     * A new path is added in one go, so a first child mostly lies right after its parent. It is
     * found there, and needs no place in the index.
     */
    if (parent + 1 == tree_size(tree))
        array_push(&tree->nodes, {.parent = parent, .name = name});
    if (is_child(tree, parent + 1, parent, name))
        return parent + 1;

    struct probe probe = index_probe(&tree->children, hash_pair(parent, name));
    node_id node;
    while (probe_next(&probe, &node)) {
        if (is_child(tree, node, parent, name))
            return node;
    }
    index_insert(&tree->children, &probe, tree_size(tree));
    array_push(&tree->nodes, {.parent = parent, .name = name});
    return (node_id)(tree_size(tree) - 1);
}

static void extend_runs(struct tree *tree, node_id leaf, weight_t before, weight_t after)
{
    if (!tree->runs.count || array_last(&tree->runs).leaf != leaf)
        array_push(&tree->runs, {.leaf = leaf});
    struct run *run = &array_last(&tree->runs);
    run->weight = weight_add(run->weight, after);
    run->before = weight_add(run->before, before);
}

void tree_add_pair(struct tree *tree, node_id leaf, weight_t before, weight_t after)
{
    tree->nodes.items[leaf].self = weight_add(tree_self(tree, leaf), after);
    if (before) {
        array_extend(&tree->before, (size_t)leaf + 1);
        tree->before.items[leaf] = weight_add(tree_before(tree, leaf), before);
    }
    if (tree->keeps_order && (before || after))
        extend_runs(tree, leaf, before, after);
}

void tree_add(struct tree *tree, node_id leaf, weight_t weight)
{
    tree_add_pair(tree, leaf, 0, weight);
}

void tree_drop_weights(struct tree *tree)
{
    array_for_each(node, &tree->nodes)
        node->self = 0;
    tree->before.count = tree->runs.count = tree->moments.count = 0;
}

void tree_path(const struct tree *tree, node_id leaf, name_list *path)
{
    size_t depth = 0;
    for (node_id node = leaf; node != TREE_ROOT; node = tree_parent(tree, node))
        depth++;
    array_reserve(path, depth);
    path->count = depth;
    for (node_id node = leaf; depth; node = tree_parent(tree, node))
        path->items[--depth] = tree_name(tree, node);
}

weight_t *tree_totals(const struct tree *tree, enum column column)
{
    weight_t *totals = memory_new(tree_size(tree), sizeof *totals);
    for (node_id node = (node_id)tree_size(tree); node-- > 0;) {
        totals[node] = weight_add(totals[node], tree_weight(tree, node, column));
        node_id parent = tree_parent(tree, node);
        if (node != TREE_ROOT)
            totals[parent] = weight_add(totals[parent], totals[node]);
    }
    return totals;
}

weight_t tree_sum(const struct tree *tree, enum column column)
{
    weight_t sum = 0;
    for (node_id node = 0; node < tree_size(tree); node++)
        sum += tree_weight(tree, node, column);
    return sum;
}

void moment_multiply(struct moment *moment, uint64_t factor)
{
    if (__builtin_mul_overflow(moment->weight, factor, &moment->weight))
        moment->weight = UINT64_MAX;
    moment->is_span &= factor == 1;
}

void tree_multiply(struct tree *tree, uint64_t factor)
{
    array_for_each(node, &tree->nodes)
        node->self = weight_multiply(node->self, factor);
    array_for_each(before, &tree->before)
        *before = weight_multiply(*before, factor);
    array_for_each(run, &tree->runs) {
        run->weight = weight_multiply(run->weight, factor);
        run->before = weight_multiply(run->before, factor);
    }
    array_for_each(moment, &tree->moments)
        moment_multiply(moment, factor);
    tree->account.sampling.weight *= (double)factor;
    tree->account.sampling_before.weight *= (double)factor;
}

/* A counting sort of the nodes by parent. */
void branches_init(struct branches *branches, const struct tree *tree)
{
    node_id size = (node_id)tree_size(tree);
    branches->first = memory_new((size_t)size + 1, sizeof *branches->first);
    branches->nodes = memory_new(size, sizeof *branches->nodes);

    for (node_id node = 1; node < size; node++)
        branches->first[tree_parent(tree, node)]++;
    for (node_id node = 0; node < size; node++)
        branches->first[node + 1] += branches->first[node];
    for (node_id node = size; node-- > 1;)
        branches->nodes[--branches->first[tree_parent(tree, node)]] = node;
}

void branches_deinit(struct branches *branches)
{
    free(branches->first);
    free(branches->nodes);
}

void tree_merge(struct tree *into, const struct tree *from)
{
    name_id *names = memory_new(names_count(&from->names), sizeof *names);
    for (name_id name = 0; name < names_count(&from->names); name++)
        names[name] = names_intern(&into->names, names_text(&from->names, name));

    node_id *images = memory_new(tree_size(from), sizeof *images);
    for (node_id node = 1; node < tree_size(from); node++) {
        node_id parent = images[tree_parent(from, node)];
        images[node] = tree_child(into, parent, names[tree_name(from, node)]);
    }
    tree_transfer(into, from, images);
    free(images);
    free(names);
}

void tree_transfer(struct tree *into, const struct tree *from, const node_id *images)
{
    array_reserve(&into->moments, into->moments.count + from->moments.count);
    array_for_each(moment, &from->moments) {
        node_id image = images[moment->node];
        if (image != NO_NODE)
            array_push(&into->moments, {moment->time, moment->weight, image, moment->is_span});
    }
    if (from->keeps_order) {
        array_for_each(run, &from->runs) {
            if (images[run->leaf] != NO_NODE)
                tree_add_pair(into, images[run->leaf], run->before, run->weight);
        }
        return;
    }
    for (node_id node = 0; node < tree_size(from); node++) {
        if (images[node] != NO_NODE)
            tree_add_pair(into, images[node], tree_before(from, node), tree_self(from, node));
    }
}

void tree_move(struct tree *tree, const node_id *images, size_t count)
{
    for (node_id node = 0; node < count; node++) {
        weight_t weight = tree_self(tree, node);
        tree->nodes.items[node].self = 0;
        tree->nodes.items[images[node]].self = weight_add(tree_self(tree, images[node]), weight);
    }
    array_for_each(moment, &tree->moments)
        moment->node = images[moment->node];
    array_for_each(run, &tree->runs)
        run->leaf = images[run->leaf];
}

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

void tree_order_by_time(struct tree *tree)
{
    array_sort(&tree->moments, moment_compare);
    weight_t *timed = memory_new(tree_size(tree), sizeof *timed);
    tree->runs.count = 0;
    array_for_each(moment, &tree->moments) {
        timed[moment->node] += weight_of(moment->weight);
        extend_runs(tree, moment->node, 0, weight_of(moment->weight));
    }
    for (node_id node = 0; node < tree_size(tree); node++) {
        if (tree_self(tree, node) > timed[node])
            extend_runs(tree, node, 0, tree_self(tree, node) - timed[node]);
    }
    free(timed);
}

void tree_drop_times(struct tree *tree)
{
    array_deinit(&tree->moments);
    tree->keeps_times = false;
    *tree->units.clock = '\0';
}
