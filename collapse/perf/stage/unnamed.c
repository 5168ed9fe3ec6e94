#include "collapse/perf/stage/unnamed.h"

#define MAX_LISTED 3
#define MIN_PERCENT 1

/* Of "[libc.so.6]", "[libc.so.6 <7f01>]", "[[vdso]]:[vdso]" or "[[kernel.kallsyms]]_[k]". */
static struct str module_of(struct str frame)
{
    if (!str_eat_prefix(&frame, STR("[")))
        return STR("");
    size_t end = str_find_byte(frame, ']');
    if (end == STR_NOWHERE)
        return STR("");
    frame = str_head(frame, end + (str_first(frame) == '['));
    frame = str_head(frame, str_find(frame, STR(" <")));
    return str_equal(frame, STR("unknown")) ? STR("") : frame;
}

static void weigh_modules(const struct tree *tree, struct names *modules, weight_list *weights)
{
    for (node_id node = TREE_ROOT + 1; node < tree_size(tree); node++) {
        struct str module = tree_self(tree, node) ? module_of(tree_text(tree, node)) : STR("");
        if (!module.len)
            continue;
        name_id id = names_intern(modules, module);
        array_extend(weights, (size_t)id + 1);
        weights->items[id] += tree_self(tree, node);
    }
}

/* Of equals, the first in byte order, so that it does not depend on threads. */
static name_id find_heaviest(const struct names *modules, const weight_list *weights)
{
    name_id best = 0;
    for (name_id id = 1; id < weights->count; id++) {
        weight_t weight = weights->items[id];
        if (weight > weights->items[best] ||
            (weight == weights->items[best] &&
             str_compare(names_text(modules, id), names_text(modules, best)) < 0))
            best = id;
    }
    return best;
}

void unnamed_list_heaviest(const struct tree *tree, struct buffer *out)
{
    struct names modules = {0};
    weight_list weights = {0};
    weigh_modules(tree, &modules, &weights);
    weight_t all = tree_sum(tree, COLUMN_SELF);
    for (size_t i = 0; i < MAX_LISTED && i < weights.count; i++) {
        name_id id = find_heaviest(&modules, &weights);
        double percent = weight_percent(weights.items[id], all);
        if (percent < MIN_PERCENT)
            break;
        buffer_add(out, i ? STR(", ") : STR("; most is in "));
        buffer_add_cell(out, names_text(&modules, id));
        buffer_printf(out, " (%.0f%%)", percent);
        weights.items[id] = 0;
    }
    array_deinit(&weights);
    names_deinit(&modules);
}
