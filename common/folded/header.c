#include "common/folded/header.h"

#include <inttypes.h>
#include <stdio.h>

#define HEADER "# flamefold"
#define NO_DIFFERENTIAL "differential=no"

/* "1003009", or "BEFORE,AFTER" for a differential. */
static struct periods parse_periods(struct str text)
{
    struct str first = str_take_until(&text, ',');
    weight_t before;
    weight_t self;
    if (!weight_parse(first, &before) || !weight_parse(text.len ? text : first, &self))
        return (struct periods){0};
    return (struct periods){.self = weight_to_double(self), .before = weight_to_double(before)};
}

/* Takes " (12)" off the end. */
static uint64_t take_count(struct str *text)
{
    struct str rest = *text;
    struct str word = str_take_last_word(&rest);
    uint64_t count;
    if (!str_eat_prefix(&word, STR("(")) || !str_eat_suffix(&word, STR(")")) ||
        !str_to_u64(word, &count))
        return 0;
    *text = rest;
    return count;
}

static bool parse_fact(struct str text, struct account *account)
{
    int64_t duration;
    if (str_eat_prefix(&text, STR("program="))) {
        facts_add(&account->programs, text, 0);
    } else if (str_eat_prefix(&text, STR("event="))) {
        facts_add(&account->events, text, 0);
    } else if (str_eat_prefix(&text, STR("missing="))) {
        uint64_t count = take_count(&text);
        facts_add(&account->missing, text, count);
    } else if (str_eat_prefix(&text, STR("duration=")) && time_parse_seconds(text, &duration)) {
        account->duration = (uint64_t)duration;
    } else {
        return false;
    }
    return true;
}

struct folded_header folded_header_parse(struct str comment)
{
    struct folded_header header = {0};
    if (!str_eat_prefix(&comment, STR(HEADER " ")))
        return header;
    if (str_eat_prefix(&comment, STR("changed=")))
        return (struct folded_header){.is_judged = true, .changed = comment};
    header.has_fact = parse_fact(comment, &header.account);
    if (header.has_fact)
        return header;

    struct units *units = &header.units;
    while (comment.len) {
        struct str word = str_take_until(&comment, ' ');
        if (str_eat_prefix(&word, STR("unit=")))
            snprintf(units->weight, sizeof units->weight, "%.*s", STR_ARG(word));
        else if (str_eat_prefix(&word, STR("clock=")))
            snprintf(units->clock, sizeof units->clock, "%.*s", STR_ARG(word));
        else if (str_eat_prefix(&word, STR("period=")))
            header.periods = parse_periods(word);
        else if (str_equal(word, STR(NO_DIFFERENTIAL)))
            header.denies_differential = true;
    }
    units->is_stated = *units->weight || *units->clock || header.periods.self > 0;
    return header;
}

/* Six digits are more than sampling noise needs. */
static void print_period(struct buffer *out, double period)
{
    buffer_printf(out, period >= 1e5 ? "%.0f" : "%.6g", period);
}

static void print_periods(struct buffer *out, const struct tree *tree)
{
    double self = sampling_period(&tree->account.sampling);
    double before = sampling_period(&tree->account.sampling_before);
    if (self <= 0 || (tree->is_differential && before <= 0))
        return;
    buffer_add(out, STR(" period="));
    if (tree->is_differential) {
        print_period(out, before);
        buffer_add_byte(out, ',');
    }
    print_period(out, self);
}

/* A count is in brackets, since a line that ended in a number would be a stack to other tools. */
static void print_facts(struct buffer *out, const char *key, const struct facts *facts)
{
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        buffer_printf(out, HEADER " %s=%s", key, fact->text);
        if (fact->count)
            buffer_printf(out, " (%" PRIu64 ")", fact->count);
        buffer_add_byte(out, '\n');
    }
    if (facts->has_more)
        buffer_printf(out, HEADER " %s=" MORE_FACTS "\n", key);
}

static void print_account(struct buffer *out, const struct account *account)
{
    print_facts(out, "program", &account->programs);
    print_facts(out, "event", &account->events);
    if (account->duration && account->duration <= INT64_MAX) {
        buffer_add(out, STR(HEADER " duration="));
        time_print_seconds(out, (int64_t)account->duration);
        buffer_add_byte(out, '\n');
    }
    print_facts(out, "missing", &account->missing);
}

static void print_changed(struct buffer *out, const struct names *changed)
{
    buffer_add(out, STR(HEADER " changed="));
    array_for_each(name, &changed->texts) {
        buffer_add(out, *name);
        buffer_add_byte(out, ';');
    }
    buffer_add_byte(out, '\n');
}

void folded_header_print(struct buffer *out, const struct tree *tree, bool denies_differential)
{
    const struct units *units = &tree->units;
    size_t start = out->len;
    buffer_add(out, STR(HEADER));
    if (units->is_stated && *units->weight)
        buffer_printf(out, " unit=%s", units->weight);
    if (units->is_stated && *units->clock)
        buffer_printf(out, " clock=%s", units->clock);
    if (units->is_stated)
        print_periods(out, tree);
    if (denies_differential)
        buffer_add(out, STR(" " NO_DIFFERENTIAL));

    if (out->len == start + strlen(HEADER))
        out->len = start;
    else
        buffer_add_byte(out, '\n');
    if (units->is_stated)
        print_account(out, &tree->account);
    if (tree->is_judged && tree->is_differential)
        print_changed(out, &tree->changed);
}
