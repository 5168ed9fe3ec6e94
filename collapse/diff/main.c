#include <inttypes.h>

#include "collapse/driver.h"
#include "common/folded/folded.h"
#include "common/view/transform.h"

/* Rounding that takes less of BEFORE than this, and no stack whole, is what scaling means. */
#define NOTABLE_PERCENT 1.0

struct settings {
    bool normalizes;
    bool keeps_fractions;
    bool strips_hex;
};

#define FLAG(member) .set = option_flag, .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"normalize", 'n', FLAG(normalizes), .help = "scale BEFORE to AFTER's total"},
    {"fractions", FLAG(keeps_fractions), .help = "with -n, do not round down to whole numbers"},
    {"strip-hex", 's', FLAG(strips_hex), .help = "mask hex addresses: 0x7f3a becomes 0x..."},
    {0},
};

static const struct program program = {
    .name = "folded-diff",
    .summary = "set two folded profiles side by side",
    .replaces_script = true,
    .operands = "BEFORE AFTER",
    .description =
        "Prints `STACK BEFORE AFTER` for each stack of either file, with 0 where a file lacks it. "
        "flamegraph draws that as a differential, and folded-top lists its largest changes. "
        "One of the files may be -, for standard input.",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw what changed", "folded-diff old.folded new.folded | flamegraph > diff.svg"},
            {"Compare the shapes of two runs of different lengths",
             "folded-diff -n old.folded new.folded | folded-top"},
            {0},
        },
};

static void check_operands(const struct command_line *line)
{
    if (line->operands.count != 2)
        fail(STATUS_MISUSE, "give two files, BEFORE and AFTER (see %s --help)", program.name);
    if (strcmp(line->operands.items[0], "-") == 0 && strcmp(line->operands.items[1], "-") == 0)
        fail(STATUS_MISUSE, "only one of BEFORE and AFTER can be standard input");
}

/* Adds a file to the sink's tree, but judges it and notes its faults apart from the other. */
static void load_side(struct sink *sink, char *path)
{
    static const struct folded_settings reading = {.no_diff = true, .keeps_blanks = true};
    struct sink side;
    sink_init(&side);
    tree_deinit(&side.tree);
    side.tree = sink->tree;
    if (folded_load(&side, &reading, &path, 1) != STATUS_OK)
        fail(STATUS_FAILED,
             "no differential is written, since all that %s lacks would pass for a change", path);
    sink->tree = side.tree;
    side.tree = (struct tree){0};

    sink->records += side.records;
    notes_merge(&sink->notes, &side.notes);
    if (!side.records)
        notes_remark(&sink->notes, "no stacks in %s", path);
    sink_deinit(&side);
}

/* Makes all the tree's weight its BEFORE column, so that AFTER can be read into the same tree. */
static void set_aside(struct tree *tree)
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

/* Makes each "0x7f3a" in a name "0x...", and merges the stacks that are then alike. */
static void strip_hex(struct tree *tree)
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

/* Scales BEFORE to AFTER's total. Whole weights are rounded down, as difffolded.pl has them. */
static void normalize(struct tree *tree, bool keeps_fractions, struct notes *notes)
{
    weight_t before = tree_sum(tree, COLUMN_BEFORE);
    weight_t after = tree_sum(tree, COLUMN_SELF);
    if (!before || !after) {
        notes_remark(notes, "%s has no weight, so nothing is scaled", before ? "AFTER" : "BEFORE");
        return;
    }
    bool rounds = !keeps_fractions && !has_fractions(tree);
    weight_t unit = rounds ? WEIGHT_ONE : 1;
    uint64_t zeroed = 0;
    array_for_each(weight, &tree->before) {
        weight_t scaled = *weight ? weight_scale(*weight, after, before) / unit * unit : 0;
        zeroed += *weight && !scaled;
        *weight = scaled;
    }
    tree->account.sampling_before.weight *= (double)after / (double)before;
    double lost = weight_percent(after - tree_sum(tree, COLUMN_BEFORE), after);
    if (zeroed || lost >= NOTABLE_PERCENT)
        notes_remark(
            notes, "rounding down took %.2f%% of BEFORE's weight, and %" PRIu64 " stack%s whole%s",
            lost, zeroed, plural(zeroed), rounds ? "; --fractions keeps it" : "");
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    check_operands(&line);

    struct sink sink;
    sink_init(&sink);
    load_side(&sink, line.operands.items[0]);
    set_aside(&sink.tree);

    /* Scaled to AFTER's total, BEFORE is in AFTER's unit, whatever it measured. */
    if (settings.normalizes)
        sink_set_unit(&sink, STR(""));
    load_side(&sink, line.operands.items[1]);
    sink.tree.is_differential = true;
    sink.tree.account.duration = 0; /* the sum of both would mean nothing */

    if (settings.strips_hex)
        strip_hex(&sink.tree);
    if (settings.normalizes) {
        folded_require_sums(&sink.tree);
        normalize(&sink.tree, settings.keeps_fractions, &sink.notes);
    }
    collapse_deliver(&sink, folded_format.record, &line, STATUS_OK);

    sink_deinit(&sink);
    command_line_deinit(&line);
    return STATUS_OK;
}
