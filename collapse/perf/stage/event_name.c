#include "collapse/perf/stage/event_name.h"

static bool is_modifier(char c)
{
    return c && strchr("ukhpPGHSDIWebRX", c);
}

/* "cpu", "cpu_atom", "armv8_cortex_a55", "apple_firestorm_pmu", and s390's "cpum_cf" */
static bool is_core_pmu(struct str pmu)
{
    return str_starts_with(pmu, STR("armv")) || str_starts_with(pmu, STR("apple_")) ||
           str_starts_with(pmu, STR("cpu_")) || str_starts_with(pmu, STR("cpum_")) ||
           str_equal(pmu, STR("cpu"));
}

/* Takes the ":u" off "cycles:u", and the "u" off "cpu/cycles/u". */
static struct str take_modifiers(struct str *text)
{
    struct str rest = *text;
    struct str modifiers = str_take_last_while(&rest, is_modifier);
    if (!str_eat_suffix(&rest, STR(":")) && str_last(rest) != '/')
        return STR("");
    *text = rest;
    return modifiers;
}

struct event_name event_name_split(struct str whole)
{
    struct event_name name = {.whole = whole, .terms = whole};
    name.modifiers = take_modifiers(&name.terms);
    str_eat_suffix(&name.terms, STR("/"));
    name.counter = str_take_until(&name.terms, '/');
    if (!is_core_pmu(name.counter))
        return name;

    name.core = name.counter;
    if (!name.modifiers.len)
        name.modifiers = take_modifiers(&name.terms); /* "cpu_core/cycles:u/" */
    name.counter = str_take_until(&name.terms, ',');
    return name;
}
