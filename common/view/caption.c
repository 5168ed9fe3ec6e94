#include "common/view/caption.h"

#include <math.h>

#include "common/io/notes.h"
#include "common/view/number.h"

static void add_facts(struct buffer *out, const struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        buffer_printf(out, "%s%s", i ? ", " : "", facts->items[i].text);
        if (facts->items[i].count) {
            buffer_add(out, STR(" ("));
            weight_print_grouped(out, weight_of(facts->items[i].count));
            buffer_add_byte(out, ')');
        }
    }
    if (facts->count && facts->has_more)
        buffer_add(out, STR(", " MORE_FACTS));
}

/* Adds "9,990 samples" and the suffix, if the period is known. */
static void add_samples(struct buffer *out, weight_t weight, const struct sampling *sampling,
                        const char *suffix)
{
    double period = sampling_period(sampling);
    double samples = period > 0 ? round(weight_to_double(weight) / period) : INFINITY;
    if (samples >= 0x1p64)
        return;
    if (out->len)
        buffer_add(out, STR(", "));
    weight_print_grouped(out, weight_of((uint64_t)samples));
    buffer_printf(out, " sample%s%s", plural((uint64_t)samples), suffix);
}

static void add_size(struct buffer *out, const struct tree *tree)
{
    const struct account *account = &tree->account;
    if (tree->is_differential) {
        /* Not "before" and "after", since --negate swaps those. */
        add_samples(out, tree_sum(tree, COLUMN_BEFORE), &account->sampling_before,
                    " in the first profile");
        add_samples(out, tree_sum(tree, COLUMN_SELF), &account->sampling, " in the second");
        return;
    }
    add_samples(out, tree_sum(tree, COLUMN_SELF), &account->sampling, "");
    if (account->duration) {
        buffer_add(out, out->len ? STR(" in ") : STR("Recorded for "));
        number_add_weight(out, weight_of(account->duration), "ns");
    }
}

void caption_init(struct caption *caption, const struct tree *tree)
{
    const struct account *account = &tree->account;
    *caption = (struct caption){0};
    add_facts(&caption->title, &account->programs);
    if (account->programs.count && account->events.count)
        buffer_add(&caption->title, STR(": "));
    add_facts(&caption->title, &account->events);

    add_size(&caption->subtitle, tree);

    if (account->missing.count)
        buffer_add(&caption->warning, STR("Missing: "));
    add_facts(&caption->warning, &account->missing);
}

void caption_deinit(struct caption *caption)
{
    buffer_deinit(&caption->title);
    buffer_deinit(&caption->subtitle);
    buffer_deinit(&caption->warning);
}
