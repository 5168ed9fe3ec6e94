#include "common/profile/account.h"

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static struct fact make_fact(struct str text, uint64_t count)
{
    struct fact fact = {.count = count};
    size_t len = text.len < sizeof fact.text ? text.len : sizeof fact.text - 1;
    while (len && len < text.len && is_continuation_byte(text.data[len]))
        len--;
    text = str_trim(str_head(text, len));
    for (size_t i = 0; i < text.len; i++)
        fact.text[i] = (char)(is_control(text.data[i]) ? '?' : text.data[i]);
    return fact;
}

static uint64_t add_counts(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

void facts_add(struct facts *facts, struct str text, uint64_t count)
{
    struct fact fact = make_fact(text, count);
    facts->has_more |= strcmp(fact.text, MORE_FACTS) == 0;
    if (!*fact.text || strcmp(fact.text, MORE_FACTS) == 0)
        return;

    size_t place = 0;
    while (place < facts->count && strcmp(facts->items[place].text, fact.text) < 0)
        place++;
    if (place < facts->count && strcmp(facts->items[place].text, fact.text) == 0) {
        facts->items[place].count = add_counts(facts->items[place].count, count);
        return;
    }

    /* A full list drops its last text, which may be the new one. */
    if (facts->count == MAX_FACTS)
        facts->has_more = true;
    else
        facts->count++;
    if (place == MAX_FACTS)
        return;
    memmove(&facts->items[place + 1], &facts->items[place],
            (facts->count - 1 - place) * sizeof fact);
    facts->items[place] = fact;
}

void sampling_add(struct sampling *sampling, weight_t weight, double period)
{
    if (period <= 0) {
        sampling->is_partial |= weight > 0;
        return;
    }
    sampling->weight += weight_to_double(weight);
    sampling->samples += weight_to_double(weight) / period;
}

double sampling_period(const struct sampling *sampling)
{
    return sampling->is_partial || sampling->samples <= 0 ? 0
                                                          : sampling->weight / sampling->samples;
}

static void merge_facts(struct facts *into, const struct facts *from)
{
    for (size_t i = 0; i < from->count; i++)
        facts_add(into, str_from(from->items[i].text), from->items[i].count);
    into->has_more |= from->has_more;
}

static void merge_sampling(struct sampling *into, const struct sampling *from)
{
    into->weight += from->weight;
    into->samples += from->samples;
    into->is_partial |= from->is_partial;
}

void account_merge(struct account *into, const struct account *from)
{
    merge_facts(&into->programs, &from->programs);
    merge_facts(&into->events, &from->events);
    merge_facts(&into->missing, &from->missing);
    into->duration = add_counts(into->duration, from->duration);
    merge_sampling(&into->sampling, &from->sampling);
    merge_sampling(&into->sampling_before, &from->sampling_before);
}
