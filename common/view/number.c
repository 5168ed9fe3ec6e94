#include "common/view/number.h"

#include <math.h>

const struct unit *number_scaled_unit(const char *name)
{
    const struct unit *unit = name ? unit_find(str_from(name)) : NULL;
    return unit && unit <= unit_scale_of(unit->kind).largest ? unit : NULL;
}

void number_add_weight(struct buffer *out, weight_t weight, const char *unit_name)
{
    const struct unit *unit = weight ? number_scaled_unit(unit_name) : NULL;
    if (!unit) {
        weight_print_grouped(out, weight);
        return;
    }
    struct unit_scale scale = unit_scale_of(unit->kind);
    double value = weight_to_double(weight);
    for (; value < 1 && unit > scale.smallest; unit--)
        value *= scale.step;
    /* From 999.95 on, one decimal would print 1000.0. */
    for (; value >= scale.step - 0.05 && unit < scale.largest; unit++)
        value /= scale.step;
    buffer_printf(out, unit == scale.smallest ? "%.4g %s" : "%.1f %s", value, unit->symbol);
}

void number_add_product(struct buffer *out, weight_t weight, double factor)
{
    if (factor == 1) {
        weight_print_grouped(out, weight);
        return;
    }
    /* A double holds 15 digits; decimals beyond those would be noise. */
    double product = weight_to_double(weight) * factor;
    double decimals = fmin(fmax(14 - floor(log10(product)), 0), WEIGHT_DECIMALS);
    size_t start = out->len;
    buffer_printf(out, "%.*f", (int)decimals, product);
    while (decimals > 0 && out->data[out->len - 1] == '0')
        out->len--;
    if (out->data[out->len - 1] == '.')
        out->len--;
    decimal_group(out, start);
}

/* As "%.2f", for which printf would take a third of the time of a whole picture. */
void number_add_percent(struct buffer *out, weight_t part, weight_t whole)
{
    double percent = weight_percent(part, whole);
    double hundredths = round(100 * percent);
    /* The product is rounded, so this close to a tie it may have crossed over. */
    if (percent > 100 || fabs(100 * percent - hundredths) > 0.499) {
        buffer_printf(out, "%.2f", percent);
        return;
    }
    buffer_add_u64(out, (uint64_t)hundredths / 100);
    buffer_add(out, (uint64_t)hundredths % 100 < 10 ? STR(".0") : STR("."));
    buffer_add_u64(out, (uint64_t)hundredths % 100);
}

weight_t number_add_sign(struct buffer *out, weight_t before, weight_t after)
{
    if (after != before)
        buffer_add_byte(out, after > before ? '+' : '-');
    return weight_distance(before, after);
}

const struct unit *number_time_unit(double ns)
{
    const struct unit *unit = &unit_table[UNIT_DAYS];
    while (unit > &unit_table[UNIT_NS] && ns < (double)unit->size)
        unit--;
    return unit;
}
