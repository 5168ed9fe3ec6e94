#include "collapse/diff/compare.h"

#include <inttypes.h>

#include "common/base/pattern.h"
#include "common/view/transform.h"

/* Rounding that takes less of BEFORE than this, and no stack whole, is what scaling means. */
#define NOTABLE_PERCENT 1.0

void diff_set_aside(struct tree *tree)
{
    for (node_id node = 0; node < tree_size(tree); node++) {
        array_push(&tree->before, tree_self(tree, node));
        tree->nodes.items[node].self = 0;
    }
    tree->account.sampling_before = tree->account.sampling;
    tree->account.sampling = (struct sampling){0};
}

static void mask_hex(void *hex, struct str text, struct buffer *out)
{
    pattern_replace(hex, text, STR("0x..."), true, out);
}

void diff_strip_hex(struct tree *tree)
{
    struct pattern *hex = pattern_builtin("0x[0-9a-fA-F]+");
    transform_rename(tree, tree, mask_hex, hex);
    pattern_destroy(hex);
}

static bool has_fractions(const struct tree *tree)
{
    for (node_id node = 0; node < tree_size(tree); node++) {
        if (tree_self(tree, node) % WEIGHT_ONE || tree_before(tree, node) % WEIGHT_ONE)
            return true;
    }
    return false;
}

/* Returns how many stacks lost all their weight. */
static uint64_t scale_before(struct tree *tree, weight_t from, weight_t to, weight_t unit)
{
    uint64_t zeroed = 0;
    array_for_each(weight, &tree->before) {
        if (!*weight)
            continue;
        *weight = weight_scale(*weight, to, from) / unit * unit;
        zeroed += !*weight;
    }
    return zeroed;
}

void diff_normalize(struct tree *tree, bool keeps_fractions, struct notes *notes)
{
    weight_t before = tree_sum(tree, COLUMN_BEFORE);
    weight_t after = tree_sum(tree, COLUMN_SELF);
    if (!before || !after) {
        notes_remark(notes, "%s has no weight, so nothing is scaled", before ? "AFTER" : "BEFORE");
        return;
    }
    bool rounds = !keeps_fractions && !has_fractions(tree);
    uint64_t zeroed = scale_before(tree, before, after, rounds ? WEIGHT_ONE : 1);
    tree->account.sampling_before.weight *= (double)after / (double)before;
    double lost = weight_percent(after - tree_sum(tree, COLUMN_BEFORE), after);
    if (zeroed || lost >= NOTABLE_PERCENT)
        notes_remark(
            notes, "rounding down took %.2f%% of BEFORE's weight, and %" PRIu64 " stack%s whole%s",
            lost, zeroed, plural(zeroed), rounds ? "; --fractions keeps it" : "");
}
