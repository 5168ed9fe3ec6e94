#include "collapse/perf/stage/event_choice.h"

#include "collapse/perf/stage/event_name.h"

/* `perf record -e 'sched:*'` has dozens of events. Past this many, they share one note. */
#define MAX_NOTES 10

struct candidate {
    event_id id;
    struct event_name name;
    struct tally samples;
};

typedef ARRAY(struct candidate) candidate_list;

/* Samples with no event name are strays where others have one, so they come last. */
static int by_first_sample(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (!a->name.whole.len != !b->name.whole.len)
        return a->name.whole.len ? -1 : 1;
    int order = location_compare(a->samples.first, b->samples.first);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

typedef bool name_test(const struct event_name *name, const struct event_name *wanted);

static bool is_spelled_alike(const struct event_name *name, const struct event_name *wanted)
{
    return str_equal(name->whole, wanted->whole);
}

/* On a hybrid CPU, perf opens the one event that was asked for on each kind of core. */
static bool is_same_event(const struct event_name *name, const struct event_name *wanted)
{
    return str_equal(name->counter, wanted->counter) && str_equal(name->terms, wanted->terms) &&
           str_equal(name->modifiers, wanted->modifiers);
}

static bool agree(struct str wanted, struct str part)
{
    return !wanted.len || !part.len || str_equal(wanted, part);
}

/* perf adds a PMU and modifiers that nobody asked for, and terms need not be typed again. */
static bool has_counter(const struct event_name *name, const struct event_name *wanted)
{
    for (size_t i = 0; i < wanted->modifiers.len; i++) {
        if (str_find_byte(name->modifiers, wanted->modifiers.data[i]) == STR_NOWHERE)
            return false;
    }
    return str_equal(name->counter, wanted->counter) && agree(wanted->core, name->core) &&
           agree(wanted->terms, name->terms);
}

static bool choose_where(const candidate_list *candidates, name_test *test,
                         struct event_name wanted, bool *is_chosen)
{
    bool any = false;
    array_for_each(candidate, candidates) {
        is_chosen[candidate->id] = test(&candidate->name, &wanted);
        any |= is_chosen[candidate->id];
    }
    return any;
}

static bool choose_by_filter(const candidate_list *candidates, const char *filter, bool *is_chosen)
{
    struct event_name wanted = event_name_split(str_from(filter));
    return choose_where(candidates, is_spelled_alike, wanted, is_chosen) ||
           choose_where(candidates, is_same_event, wanted, is_chosen) ||
           choose_where(candidates, has_counter, wanted, is_chosen);
}

static void note_event(struct notes *notes, const struct candidate *event)
{
    struct str name = event->name.whole;
    struct buffer reason = {0};
    struct buffer advice = {0};
    buffer_printf(&reason, "of the event %.*s left out", STR_ARG(name));
    buffer_printf(&advice, "--event-filter=%.*s folds that event", STR_ARG(name));

    struct note_kind named = {"sample", buffer_cstr(&reason), buffer_cstr(&advice)};
    struct note_kind unnamed = {"sample", "left out for having no header with an event", NULL};
    notes_add_tally(notes, name.len ? &named : &unnamed, event->samples);
    buffer_deinit(&reason);
    buffer_deinit(&advice);
}

static void note_others(struct notes *notes, const candidate_list *candidates,
                        const bool *is_chosen)
{
    static const struct note_kind further = {"sample", "of further events left out",
                                             "--event-filter=EVENT folds one of them"};
    size_t noted = 0;
    struct tally rest = {0};
    array_for_each(candidate, candidates) {
        if (is_chosen[candidate->id])
            notes_total(notes, "folded the event '%.*s'", STR_ARG(candidate->name.whole));
        else if (noted++ < MAX_NOTES)
            note_event(notes, candidate);
        else
            tally_add(&rest, candidate->samples.count, candidate->samples.first);
    }
    notes_add_tally(notes, &further, rest);
}

bool *choose_events(const event_list *events, const struct names *names, const char *filter,
                    struct notes *notes)
{
    candidate_list candidates = {0};
    for (event_id id = 0; id < events->count; id++) {
        struct tally samples = events->items[id].samples;
        if (samples.count)
            array_push(&candidates, {id, event_name_split(names_text(names, id)), samples});
    }
    array_sort(&candidates, by_first_sample);

    bool *is_chosen = memory_new(events->count, sizeof *is_chosen);
    if (!candidates.count)
        return is_chosen;
    if (!filter || !*filter)
        choose_where(&candidates, is_same_event, candidates.items[0].name, is_chosen);
    else if (!choose_by_filter(&candidates, filter, is_chosen))
        notes_remark(notes, "no sample is of the event %s", filter);
    note_others(notes, &candidates, is_chosen);
    array_deinit(&candidates);
    return is_chosen;
}
