#include "common/view/ranking.h"

#include "common/view/preorder.h"

/* A row's id is that of its name. One more row, after all names, is "[root]", for no caller. */
static name_id row_of(const struct tree *tree, node_id node, enum ranking_kind kind,
                      const bool *matches)
{
    name_id name = tree_name(tree, node);
    name_id caller = tree_name(tree, tree_parent(tree, node));
    if (kind == RANK_FUNCTIONS)
        return name;
    if (kind == RANK_CALLEES)
        return caller != NO_NAME && matches[caller] ? name : NO_NAME;
    if (!matches[name])
        return NO_NAME;
    return caller != NO_NAME ? caller : (name_id)names_count(&tree->names);
}

static void add_column(struct ranking_row *rows, const struct tree *tree, const name_id *row_ids,
                       const bool *is_outermost, enum column column)
{
    weight_t *totals = tree_totals(tree, column);
    for (node_id node = 1; node < tree_size(tree); node++) {
        if (row_ids[node] == NO_NAME)
            continue;
        struct ranking_row *row = &rows[row_ids[node]];
        row->weights[MEASURE_SELF][column] += tree_weight(tree, node, column);
        if (is_outermost[node])
            row->weights[MEASURE_TOTAL][column] += totals[node];
    }
    free(totals);
}

static void add_weights(ranking *rows, const struct tree *tree, enum ranking_kind kind,
                        const bool *matches)
{
    name_id *row_ids = memory_new(tree_size(tree), sizeof *row_ids);
    for (node_id node = 1; node < tree_size(tree); node++)
        row_ids[node] = row_of(tree, node, kind, matches);

    bool *is_outermost = preorder_find_outermost(tree, row_ids, rows->count);
    add_column(rows->items, tree, row_ids, is_outermost, COLUMN_SELF);
    if (tree->is_differential)
        add_column(rows->items, tree, row_ids, is_outermost, COLUMN_BEFORE);
    free(is_outermost);
    free(row_ids);
}

/* In a plain profile BEFORE is 0, so the change is the weight itself. */
static weight_t size_of_change(const struct ranking_row *row, enum measure measure)
{
    const weight_t *weights = row->weights[measure];
    return weight_distance(weights[COLUMN_SELF], weights[COLUMN_BEFORE]);
}

static int by_rank(const void *left, const void *right, void *first_measure)
{
    enum measure measure = *(enum measure *)first_measure;
    for (int tried = 0; tried < MEASURES; tried++, measure = (measure + 1) % MEASURES) {
        weight_t a = size_of_change(left, measure);
        weight_t b = size_of_change(right, measure);
        if (a != b)
            return a > b ? -1 : 1;
    }
    return str_compare(((const struct ranking_row *)left)->name,
                       ((const struct ranking_row *)right)->name);
}

ranking ranking_make(const struct tree *tree, enum ranking_kind kind, const bool *matches,
                     enum measure order)
{
    ranking rows = {0};
    for (name_id name = 0; name < names_count(&tree->names); name++)
        array_push(&rows, {.name = names_text(&tree->names, name)});
    array_push(&rows, {.name = STR("[root]")});
    add_weights(&rows, tree, kind, matches);

    size_t kept = 0;
    array_for_each(row, &rows) {
        if (ranking_row_has_weight(row))
            rows.items[kept++] = *row;
    }
    rows.count = kept;
    qsort_r(rows.items, rows.count, sizeof *rows.items, by_rank, &order);
    return rows;
}

struct ranking_row ranking_weigh_matches(const struct tree *tree, const bool *matches)
{
    struct ranking_row sum = {0};
    bool *has_match = memory_new(tree_size(tree), sizeof *has_match);
    for (node_id node = 1; node < tree_size(tree); node++) {
        bool is_match = matches[tree_name(tree, node)];
        has_match[node] = is_match || has_match[tree_parent(tree, node)];
        for (enum column column = COLUMN_SELF; column <= COLUMN_BEFORE; column++) {
            weight_t weight = tree_weight(tree, node, column);
            sum.weights[MEASURE_SELF][column] += is_match ? weight : 0;
            sum.weights[MEASURE_TOTAL][column] += has_match[node] ? weight : 0;
        }
    }
    free(has_match);
    return sum;
}
