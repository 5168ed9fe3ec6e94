/* Folds a trace's events: pairs each begin with its end, and nests the spans by their times. */
#include "collapse/json/profile.h"

/* Writers round times to whole µs, so a smaller overlap is no fault. */
#define ROUNDING_NS 1000

/* How many events of one instant are searched for the one that should have come first. */
#define MAX_TIES 16

static const struct note_kind unbegun = {"end event", "left out for having no begin"};
static const struct note_kind unended = {"event",
                                         "closed with a caller or the thread, for having no end"};
static const struct note_kind overlapping = {"event", "cut short for overlapping another"};

/* A tracer that sorts its events by time may have swapped those of one instant. */
static void untie(struct event *event, const struct event *limit, name_id innermost)
{
    for (struct event *other = event + 1;
         other < limit && other < event + MAX_TIES && other->time == event->time; other++) {
        if (other->end == ENDS ? other->name == innermost
                               : other->end == BEGINS && other->name == event->name) {
            struct event fitting = *other;
            memmove(event + 1, event, (size_t)(other - event) * sizeof *event);
            *event = fitting;
            return;
        }
    }
}

static bool is_balanced(const event_list *events)
{
    size_t depth = 0;
    array_for_each(event, events) {
        if (event->end == ENDS && !depth--)
            return false;
        depth += event->end == BEGINS;
    }
    return !depth;
}

struct pairing {
    event_list *events;
    ARRAY(size_t) open;    /* the begins, outermost first */
    uint32_t *open_counts; /* by name */
};

static struct event *innermost(const struct pairing *pairing)
{
    return pairing->open.count ? &pairing->events->items[array_last(&pairing->open)] : NULL;
}

static void close_innermost(struct pairing *pairing, int64_t time)
{
    innermost(pairing)->end = time;
    pairing->open_counts[innermost(pairing)->name]--;
    pairing->open.count--;
}

/*
 * Gives each begin its end. By the format's rule an end closes the innermost begin, whatever its
 * name. Where events were lost, the names tell which.
 */
static void pair_events(struct pairing *pairing, struct sink *sink)
{
    event_list *events = pairing->events;
    bool trusts_nesting = is_balanced(events);
    int64_t last = INT64_MIN;
    array_for_each(event, events) {
        name_id expected = innermost(pairing) ? innermost(pairing)->name : NO_NAME;
        if (event->end == ENDS && event->name != NO_NAME && event->name != expected)
            untie(event, events->items + events->count, expected);
        int64_t reach = event->end != BEGINS && event->end > event->time ? event->end : event->time;
        last = reach > last ? reach : last;

        bool goes_by_name = !trusts_nesting && event->name != NO_NAME;
        if (event->end == BEGINS) {
            array_push(&pairing->open, (size_t)(event - events->items));
            pairing->open_counts[event->name]++;
        } else if (event->end != ENDS) {
            continue;
        } else if (!innermost(pairing) || (goes_by_name && !pairing->open_counts[event->name])) {
            sink_note(sink, &unbegun);
        } else {
            for (; goes_by_name && innermost(pairing)->name != event->name;
                 sink_note(sink, &unended))
                close_innermost(pairing, event->time);
            close_innermost(pairing, event->time);
        }
    }
    for (; innermost(pairing); sink_note(sink, &unended))
        close_innermost(pairing, last);
    array_for_each(event, events) {
        if (event->end == RUNS_ON) {
            event->end = last;
            sink_note(sink, &unended);
        }
    }
}

static void remove_ends(event_list *events)
{
    size_t kept = 0;
    array_for_each(event, events) {
        if (event->end > event->time)
            events->items[kept++] = *event;
    }
    events->count = kept;
}

struct open_span {
    stack_id stack;
    int64_t end;
};

struct nesting {
    struct profile *profile;
    ARRAY(struct open_span) open;
    int64_t now; /* all time before it has been given to a stack */
};

static void advance(struct nesting *nesting, int64_t time)
{
    if (nesting->open.count)
        profile_add_time(nesting->profile, array_last(&nesting->open).stack, nesting->now,
                         time - nesting->now, OVER_SPAN);
    nesting->now = time;
}

/* Of two spans that overlap in part, the later is a callee or a successor: whichever cuts less. */
static void close_before(struct nesting *nesting, struct event *span)
{
    for (; nesting->open.count; nesting->open.count--) {
        int64_t end = array_last(&nesting->open).end;
        int64_t shared = end - span->time;
        int64_t beyond = span->end - end;
        if (shared > ROUNDING_NS && beyond > ROUNDING_NS)
            sink_note(nesting->profile->sink, &overlapping);
        if (shared > 0 && beyond <= shared) {
            span->end = beyond > 0 ? end : span->end;
            return;
        }
        advance(nesting, shared > 0 ? span->time : end);
    }
}

static void nest_spans(struct profile *profile, struct track *track)
{
    struct nesting nesting = {profile};
    stack_id root = track_root(profile, track);
    array_for_each(span, &track->events) {
        close_before(&nesting, span);
        advance(&nesting, span->time);
        stack_id callers = nesting.open.count ? array_last(&nesting.open).stack : root;
        array_push(&nesting.open, {sink_push(profile->sink, callers, span->name), span->end});
    }
    for (; nesting.open.count; nesting.open.count--)
        advance(&nesting, array_last(&nesting.open).end);
    array_deinit(&nesting.open);
}

void profile_fold_events(struct profile *profile)
{
    struct sink *sink = profile->sink;
    struct pairing pairing = {.open_counts = memory_new(sink_name_count(sink), sizeof(uint32_t))};
    array_for_each(track, &profile->tracks.values) {
        if (!track->events.count)
            continue;
        sink_state_unit(sink, STR("ns"));
        sink->records += track->events.count;
        pairing.events = &track->events;
        events_sort(&track->events, false);
        pair_events(&pairing, sink);
        remove_ends(&track->events);
        events_sort(&track->events, true);
        nest_spans(profile, track);
    }
    array_deinit(&pairing.open);
    free(pairing.open_counts);
}
