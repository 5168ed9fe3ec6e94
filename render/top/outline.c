#include "render/top/outline.h"

#include "common/io/notes.h"

#define BAR_CELLS 10

#define MAX_INDENT 100   /* where lines are not cut */
#define FIGURES_WIDTH 50 /* the columns that the figures before a name usually take */

struct visit {
    node_id node;
    size_t depth;
};

struct outline {
    const struct tree *tree;
    weight_t *totals[2]; /* for each enum column */
    double least_percent;
    size_t max_indent;

    struct branches branches;
    ARRAY(struct visit) pending; /* a stack: the next is last */
    size_t left_out;
    ranking rows;
    struct arena labels;
    struct buffer label;
};

static double share_of(const struct outline *outline, node_id node, enum column column)
{
    return weight_percent(outline->totals[column][node], outline->totals[column][TREE_ROOT]);
}

static void add_bar(struct buffer *out, double percent)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    int rest = (int)(percent * BAR_CELLS * 8 / 100 + 0.5);
    for (int cell = 0; cell < BAR_CELLS; cell++) {
        int filled = rest < 8 ? rest : 8;
        buffer_add(out, str_from(eighths[filled]));
        rest -= filled;
    }
}

/* Past the deepest indentation that leaves room for a name, a number tells the depth. */
static struct str label_of(struct outline *outline, struct visit visit)
{
    struct buffer *label = &outline->label;
    label->len = 0;
    add_bar(label, share_of(outline, visit.node, COLUMN_SELF));
    bool is_deep = visit.depth > outline->max_indent;
    buffer_printf(label, " %*s", (int)(is_deep ? outline->max_indent : visit.depth), "");
    if (is_deep)
        buffer_printf(label, "{%zu} ", visit.depth + 1);
    buffer_add(label, tree_text(outline->tree, visit.node));
    return arena_copy(&outline->labels, buffer_str(label));
}

static void add_row(struct outline *outline, struct visit visit)
{
    struct ranking_row row = {.name = label_of(outline, visit)};
    for (enum column column = COLUMN_SELF; column <= COLUMN_BEFORE; column++) {
        row.weights[MEASURE_SELF][column] = tree_weight(outline->tree, visit.node, column);
        row.weights[MEASURE_TOTAL][column] = outline->totals[column][visit.node];
    }
    array_push(&outline->rows, row);
}

static int lightest_first(const void *left, const void *right, void *context)
{
    const struct outline *outline = context;
    node_id a = ((const struct visit *)left)->node;
    node_id b = ((const struct visit *)right)->node;
    for (enum column column = COLUMN_SELF; column <= COLUMN_BEFORE; column++) {
        const weight_t *totals = outline->totals[column];
        if (totals[a] != totals[b])
            return totals[a] < totals[b] ? -1 : 1;
    }
    return str_compare(tree_text(outline->tree, b), tree_text(outline->tree, a));
}

static void push_children(struct outline *outline, node_id parent, size_t depth)
{
    const struct branches *branches = &outline->branches;
    size_t start = outline->pending.count;
    for (uint32_t i = branches->first[parent]; i < branches->first[parent + 1]; i++) {
        node_id node = branches->nodes[i];
        if (!outline->totals[COLUMN_SELF][node] && !outline->totals[COLUMN_BEFORE][node])
            continue;
        if (share_of(outline, node, COLUMN_SELF) >= outline->least_percent ||
            share_of(outline, node, COLUMN_BEFORE) >= outline->least_percent)
            array_push(&outline->pending, {node, depth});
        else
            outline->left_out++;
    }
    size_t count = outline->pending.count - start;
    if (count > 1)
        qsort_r(outline->pending.items + start, count, sizeof(struct visit), lightest_first,
                outline);
}

static size_t max_indent_for(uint64_t width)
{
    if (!width)
        return MAX_INDENT;
    return width > FIGURES_WIDTH ? (width - FIGURES_WIDTH) / 2 : 0;
}

void outline_write(struct output *output, const struct tree *tree, double least_percent,
                   struct table_style style)
{
    struct outline outline = {
        .tree = tree,
        .totals = {tree_totals(tree, COLUMN_SELF), tree_totals(tree, COLUMN_BEFORE)},
        .least_percent = least_percent,
        .max_indent = max_indent_for(style.width),
    };
    branches_init(&outline.branches, tree);
    push_children(&outline, TREE_ROOT, 0);
    while (outline.pending.count) {
        struct visit visit = outline.pending.items[--outline.pending.count];
        add_row(&outline, visit);
        push_children(&outline, visit.node, visit.depth + 1);
    }
    style.order = MEASURE_TOTAL;
    buffer_add_byte(&output->text, '\n');
    table_write(output, &outline.rows, "share      function", &style);
    if (outline.left_out)
        buffer_printf(&output->text, "(and %zu subtree%s under %g%%; see --min-share)\n",
                      outline.left_out, plural(outline.left_out), least_percent);

    branches_deinit(&outline.branches);
    array_deinit(&outline.pending);
    array_deinit(&outline.rows);
    arena_deinit(&outline.labels);
    buffer_deinit(&outline.label);
    free(outline.totals[COLUMN_SELF]);
    free(outline.totals[COLUMN_BEFORE]);
}
