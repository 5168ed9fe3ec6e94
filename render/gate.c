#include "render/gate.h"

/* The notes come first, since they may tell of the line that is to blame. */
static _Noreturn void refuse(struct notes *notes, const char *flag, const char *reason)
{
    notes_print(notes, VERBOSITY_NORMAL);
    fail(STATUS_MISUSE, "%s%s", flag, reason);
}

void gate_require_differential(const struct tree *tree, struct notes *notes, const char *flag)
{
    if (tree_size(tree) == 1)
        refuse(notes, flag, " needs a differential, and the input has no stacks");
    if (!tree->is_differential)
        refuse(notes, flag, " needs a differential; make one with folded-diff BEFORE AFTER");
}

bool gate_set_percent(void *field, const char *value, struct buffer *error)
{
    struct str number = str_from(value);
    str_eat_suffix(&number, STR("%"));
    if (weight_parse(number, field) && !weight_overflowed(*(weight_t *)field))
        return true;
    buffer_add(error, STR("wants a percentage, as in 5% or 0.5%"));
    return false;
}

void gate_report(struct str subject, const weight_t *weights, const char *reason,
                 const struct table_style *style)
{
    struct buffer text = {0};
    table_add_weights(&text, weights, style);
    message("over the limit: %.*s went %s%s", STR_ARG(subject), buffer_cstr(&text), reason);
    buffer_deinit(&text);
    output_set_closed_pipe_status(STATUS_OVER_LIMIT);
}

static bool check_growth(struct str subject, const weight_t *weights, weight_t most_growth,
                         weight_t whole_before, const struct table_style *style)
{
    if (weights[COLUMN_SELF] <= weights[COLUMN_BEFORE] + most_growth)
        return true;
    struct buffer reason = {0};
    if (whole_before)
        buffer_printf(&reason, ", up by %.2f%% of BEFORE's total",
                      weight_percent(weights[COLUMN_SELF] - weights[COLUMN_BEFORE], whole_before));
    gate_report(subject, weights, buffer_cstr(&reason), style);
    buffer_deinit(&reason);
    return false;
}

bool gate_passes(const struct tree *tree, weight_t percent, const struct table_style *style,
                 struct notes *notes)
{
    weight_t before = tree_sum(tree, COLUMN_BEFORE);
    weight_t sums[] = {[COLUMN_SELF] = tree_sum(tree, COLUMN_SELF), [COLUMN_BEFORE] = before};
    gate_require_differential(tree, notes, "--fail-above");
    if (notes->counted.count)
        refuse(notes, "--fail-above", ": the differential is damaged; make it again");
    if (!sums[COLUMN_SELF])
        refuse(notes, "--fail-above", ": AFTER has no stacks; check that it was recorded");

    weight_t most_growth = weight_scale(before, percent, weight_of(100));
    bool passes = check_growth(STR("the total"), sums, most_growth, before, style);
    ranking rows = ranking_make(tree, RANK_FUNCTIONS, NULL, MEASURE_SELF);
    array_for_each(row, &rows)
        passes &= check_growth(row->name, row->weights[MEASURE_SELF], most_growth, before, style);
    array_deinit(&rows);
    return passes;
}
