#include "common/pprof/words.h"

#include "common/base/memory.h"
#include "common/profile/units.h"

#define COUNT_UNIT "count"

static const struct {
    const char *name;
    weight_t step;
} prefixes[] = {{"", WEIGHT_ONE}, {"milli", 1000000}, {"micro", 1000}, {"nano", 1}};

struct pprof_type pprof_type_of(struct folded_unit folded, struct buffer *scratch)
{
    const struct unit *unit = unit_find(folded.name);
    for (; unit && unit > &unit_table[UNIT_NS] && unit <= &unit_table[UNIT_SECONDS] &&
           folded.step < WEIGHT_ONE;
         unit--)
        folded.step *= 1000;

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (prefixes[i].step == folded.step)
            buffer_printf(scratch, "%s%s", prefixes[i].name, unit ? unit->long_name : COUNT_UNIT);
    }
    struct str type = folded.name.len ? folded.name : STR("samples");
    if (unit)
        type = unit->kind == UNIT_OF_TIME ? STR("time") : STR("space");
    return (struct pprof_type){type, buffer_str(scratch)};
}

/* A header's unit is one word. */
static struct str first_word(struct str text)
{
    size_t end = 0;
    while (end < text.len && !is_blank(text.data[end]) && !is_control(text.data[end]))
        end++;
    return str_head(text, end);
}

struct folded_unit pprof_folded_unit(struct pprof_type type)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        struct str rest = type.unit;
        if (!str_eat_prefix(&rest, str_from(prefixes[i].name)))
            continue;
        const struct unit *unit = unit_find(rest);
        if (unit)
            return (struct folded_unit){str_from(unit->name), prefixes[i].step};
        if (!type.unit.len || str_equal(rest, STR(COUNT_UNIT)))
            return (struct folded_unit){first_word(type.type), prefixes[i].step};
    }
    return (struct folded_unit){first_word(type.unit), WEIGHT_ONE};
}
