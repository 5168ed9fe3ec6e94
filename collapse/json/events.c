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

/*
 * A tracer that sorts by time may have swapped the events of one instant. So when an end does not
 * match the innermost begin, an event of the same instant that mends this is moved before it: the
 * end of that begin, or the begin of this end.
 */
static void untie(struct event *end, const struct event *limit, name_id innermost)
{
    for (struct event *other = end + 1; other < limit && other - end < MAX_TIES; other++) {
        struct event moved = *other;
        if (moved.time != end->time)
            return;
        bool ends_innermost = moved.end == ENDS && moved.name == innermost;
        if (ends_innermost || (moved.end == BEGINS && moved.name == end->name)) {
            memmove(end + 1, end, (size_t)(other - end) * sizeof *end);
            *end = moved;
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
    bool is_balanced;
    ARRAY(struct event *) open; /* the begins, outermost first */
    uint32_t *open_counts;      /* by name */
};

static struct event *innermost(const struct pairing *pairing)
{
    return pairing->open.count ? array_last(&pairing->open) : NULL;
}

static void close_innermost(struct pairing *pairing, int64_t time)
{
    innermost(pairing)->end = time;
    pairing->open_counts[innermost(pairing)->name]--;
    pairing->open.count--;
}

/*
 * By the format's rule an end closes the innermost begin, whatever its name. Where events were
 * lost, the names tell which.
 */
static void take_end(struct pairing *pairing, const struct event *end, struct sink *sink)
{
    bool goes_by_name = !pairing->is_balanced && end->name != NO_NAME;
    if (!innermost(pairing) || (goes_by_name && !pairing->open_counts[end->name])) {
        sink_note(sink, &unbegun);
        return;
    }
    while (goes_by_name && innermost(pairing)->name != end->name) {
        sink_note(sink, &unended);
        close_innermost(pairing, end->time);
    }
    close_innermost(pairing, end->time);
}

/* Gives each begin its end, if it has one. */
static void pair_events(struct pairing *pairing, struct sink *sink)
{
    event_list *events = pairing->events;
    pairing->is_balanced = is_balanced(events);
    array_for_each(event, events) {
        name_id expected = innermost(pairing) ? innermost(pairing)->name : NO_NAME;
        if (event->end == ENDS && event->name != NO_NAME && event->name != expected)
            untie(event, events->items + events->count, expected);
        if (event->end == ENDS) {
            take_end(pairing, event, sink);
        } else if (event->end == BEGINS) {
            array_push(&pairing->open, event);
            pairing->open_counts[event->name]++;
        }
    }
    while (innermost(pairing))
        close_innermost(pairing, RUNS_ON);
}

/* Leaves only spans that take some time. Those with no end last as long as the thread. */
static void keep_spans(event_list *events, struct sink *sink)
{
    int64_t last = array_last(events).time;
    array_for_each(event, events)
        last = event->end > last ? event->end : last;
    size_t kept = 0;
    array_for_each(event, events) {
        if (event->end == RUNS_ON) {
            sink_note(sink, &unended);
            event->end = last;
        }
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
    struct json_profile *profile;
    ARRAY(struct open_span) open;
    int64_t now; /* all time before it has been given to a stack */
};

static void advance(struct nesting *nesting, int64_t time)
{
    if (nesting->open.count)
        json_add_time(nesting->profile, array_last(&nesting->open).stack, nesting->now,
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

static void nest_spans(struct json_profile *profile, struct json_track *track)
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

void json_fold_events(struct json_profile *profile)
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
        keep_spans(&track->events, sink);
        events_sort(&track->events, true);
        nest_spans(profile, track);
    }
    array_deinit(&pairing.open);
    free(pairing.open_counts);
}
