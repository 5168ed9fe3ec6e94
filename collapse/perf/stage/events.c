#include "collapse/perf/stage/events.h"

#include "collapse/waiting/sched_text.h"

/* `perf record -e 'sched:*'` has dozens of events. Past this many, they share one note. */
#define MAX_NOTES 10

/* How well an event fits the one that is wanted. */
enum event_fit {
    FIT_NONE,
    FIT_LOOSE, /* it has the filter's counter; with no filter, it has no name */
    FIT_SAME,  /* it is the same event, perhaps on another kind of core */
    FIT_EXACT, /* it is spelled as the filter is */
};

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

void perf_events_deinit(struct perf_events *events)
{
    memo_deinit(&events->by_name);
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

static bool has_filter(const struct perf_events *events)
{
    return events->settings->event_filter && *events->settings->event_filter;
}

static enum event_fit fit_of(const struct perf_events *events, const struct event_name *name)
{
    if (has_filter(events)) {
        struct event_name wanted = event_name_split(str_from(events->settings->event_filter));
        if (str_equal(name->whole, wanted.whole))
            return FIT_EXACT;
        if (is_same_event(name, &wanted))
            return FIT_SAME;
        return has_counter(name, &wanted) ? FIT_LOOSE : FIT_NONE;
    }

    /* A sample with no event is a stray where others have one, as in text cut in mid-sample. */
    if (!name->whole.len)
        return FIT_LOOSE;
    bool is_first = events->best_fit < FIT_SAME;
    return is_first || is_same_event(name, &perf_event_at(events, events->leader)->name) ? FIT_SAME
                                                                                         : FIT_NONE;
}

/* Returns whether the event fits better than all before it. */
static bool choose(struct perf_events *events, event_id id)
{
    enum event_fit fit = fit_of(events, &perf_event_at(events, id)->name);
    bool is_best = fit > events->best_fit;
    if (is_best) {
        array_for_each(other, &events->by_name.values)
            other->needs_stack = false;
        events->best_fit = fit;
        events->leader = id;
    }
    perf_event_at(events, id)->needs_stack = fit != FIT_NONE && fit == events->best_fit;
    return is_best;
}

/* A clock's missing samples show how long the kernel ran, but those of "cycles:u" do not. */
static bool measures_running_time(const struct perf_event *event)
{
    return event->is_clock || (event_is_cycles(&event->name) && !event->is_user_only);
}

/* The running time is shared by the event of --event-filter, or by the first that measures it. */
static enum task_event_kind find_role(struct perf_events *events, const struct perf_event *event)
{
    struct str counter = event->name.counter;
    if (str_equal(counter, STR("context-switches")) || str_equal(counter, STR("cs")))
        return TASK_LEAVING;
    if (str_equal(counter, STR(WAIT_STACKS_EVENT)))
        return TASK_FOUND_WAITING;
    if (event_is_off_cpu_time(counter))
        return TASK_WAITED;
    if (has_filter(events))
        events->running = event_name_split(str_from(events->settings->event_filter)).counter;
    else if (!events->running.len && measures_running_time(event))
        events->running = counter;

    enum task_event_kind role = sched_event_kind(counter);
    if (role == TASK_OTHER && str_equal(counter, events->running))
        return TASK_SAMPLED;
    return role;
}

static void give_role(struct perf_events *events, struct perf_event *event)
{
    const struct waiting_settings *settings = &events->settings->waiting;
    enum task_event_kind role = find_role(events, event);
    if (role == TASK_WAKING && !settings->wakers)
        role = TASK_OTHER;
    else if (role == TASK_OTHER)
        event->is_left_out = settings->wall && !str_starts_with(event->name.counter, STR("sched:"));
    else
        event->needs_stack = role != TASK_FORK && (role != TASK_SAMPLED || settings->wall);
    event->role = role;
}

event_id perf_events_find(struct perf_events *events, struct str name, bool *has_displaced)
{
    bool is_new;
    struct perf_event *event = memo_get(&events->by_name, name, &is_new);
    event_id id = (event_id)(event - events->by_name.values.items);
    *has_displaced = false;
    if (!is_new)
        return id;

    event->name = event_name_split(memo_key(&events->by_name, event));
    event->is_clock = str_equal(event->name.counter, STR("cpu-clock")) ||
                      str_equal(event->name.counter, STR("task-clock"));
    event->is_user_only = str_contains(event->name.modifiers, STR("u")) &&
                          !str_contains(event->name.modifiers, STR("k"));
    if (waiting_is_wanted(&events->settings->waiting))
        give_role(events, event);
    else
        *has_displaced = choose(events, id) && id > 0;
    return id;
}

static void note_left_out(struct notes *notes, const struct perf_event *event)
{
    struct buffer reason = {0};
    struct buffer advice = {0};
    buffer_printf(&reason, "of the event %.*s left out", STR_ARG(event->name.whole));
    buffer_printf(&advice, "--event-filter=%.*s folds that event", STR_ARG(event->name.whole));
    notes_add_tally(notes,
                    &(struct note_kind){"sample", buffer_cstr(&reason), buffer_cstr(&advice)},
                    event->samples);
    buffer_deinit(&reason);
    buffer_deinit(&advice);
}

void perf_events_note_choice(const struct perf_events *events, struct notes *notes)
{
    static const struct note_kind further = {"sample", "of further events left out",
                                             "--event-filter=EVENT folds one of them"};
    static const struct note_kind stray = {"sample", "left out for having no header with an event",
                                           NULL};
    if (events->by_name.values.count && events->best_fit == FIT_NONE)
        notes_remark(notes, "no sample is of the event %s", events->settings->event_filter);

    size_t noted = 0;
    struct tally rest = {0};
    struct tally strays = {0};
    array_for_each(event, &events->by_name.values) {
        if (event->needs_stack)
            notes_total(notes, "folded the event '%.*s'", STR_ARG(event->name.whole));
        else if (!event->name.whole.len)
            strays = event->samples;
        else if (noted++ < MAX_NOTES)
            note_left_out(notes, event);
        else
            tally_add(&rest, event->samples.count, event->samples.first);
    }
    notes_add_tally(notes, &stray, strays);
    notes_add_tally(notes, &further, rest);
}
