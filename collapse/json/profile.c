#include "collapse/json/profile.h"

/* Writers round times to whole µs, so a smaller overlap is no fault. */
#define ROUNDING_NS 1000

/* How many events of one instant are searched for the one that should have come first. */
#define MAX_TIES 16

static const struct note_kind unbegun = {"end event", "left out for having no begin"};
static const struct note_kind unended = {"event",
                                         "closed with a caller or the thread, for having no end"};
static const struct note_kind overlapping = {"event", "cut short for overlapping another"};
static const struct note_kind unknown_node = {"sample", "with a stack that the file does not have"};
static const struct note_kind asynchronous = {"asynchronous event", "left out for having no stack"};
static const struct note_kind beside_samples = {
    "event", "left out, since the trace has CPU samples", "--events folds those instead"};
static const struct note_kind beside_events = {"sample", "left out under --events"};

/* The stack on which a track's frames stand. */
static stack_id track_root(struct json_profile *profile, const struct json_track *track)
{
    if (!profile->shows_threads)
        return EMPTY_STACK;
    if (track->thread.len)
        track = memo_find(&profile->tracks, track->thread);
    struct buffer label = {0};
    if (track->name.len)
        buffer_add(&label, track->name);
    else
        frame_print_label(&label, "thread ", str_basename(memo_key(&profile->tracks, track)));
    stack_id root = sink_push_text(profile->sink, EMPTY_STACK, buffer_str(&label));
    buffer_deinit(&label);
    return root;
}

/*
 * Climbs to a node whose stack is known, and pushes the names on the way back. A node is taken to
 * be unknown while the climb goes on, so a circle of nodes ends there too.
 */
stack_id node_stack(struct json_profile *profile, stack_id root, uint32_t index)
{
    struct sink *sink = profile->sink;
    stack_id unknown = sink_push_text(sink, root, STR(UNKNOWN_FRAME));
    stack_id stack = unknown;
    while (index != NO_NODE) {
        struct call_node *node = &profile->nodes.items[index];
        if (node->known.is_valid && node->known.root == root) {
            stack = node->known.stack;
            break;
        }
        node->known = (struct known_stack){root, unknown, true};
        stack = node->parent_id == NO_NAME ? root : unknown;
        array_push(&profile->path, index);
        index = node->parent;
    }
    for (; profile->path.count; profile->path.count--) {
        struct call_node *node = &profile->nodes.items[array_last(&profile->path)];
        if (node->name != NO_NAME)
            stack = sink_push(sink, stack, node->name);
        node->known.stack = stack;
    }
    return stack == root ? sink_push_text(sink, root, STR(NO_STACK_FRAME)) : stack;
}

static int compare_times(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Of two that start together, the longer comes first. */
static int compare_spans(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->time == b->time && a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return compare_times(a, b);
}

static void sort_events(event_list *events, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < events->count; i++) {
        if (compare(&events->items[i - 1], &events->items[i]) > 0) {
            array_sort(events, compare);
            return;
        }
    }
}

static void add_time(struct json_profile *profile, stack_id stack, int64_t start, int64_t length,
                     enum timing timing)
{
    if (length <= 0)
        return;
    struct interval *covered = &profile->covered;
    int64_t first = within_limits(start);
    int64_t last = within_limits(first + within_limits(length));
    bool is_first = covered->start == covered->end;
    covered->start = is_first || first < covered->start ? first : covered->start;
    covered->end = is_first || last > covered->end ? last : covered->end;
    sink_set_clock(profile->sink, time_is_date(start) ? CALENDAR_CLOCK : UPTIME_CLOCK);
    sink_add_sample(profile->sink,
                    &(struct sample){stack, weight_of((uint64_t)length), timing, start});
}

/* The nodes' indexes, by scope and id. */
typedef MEMO(uint32_t) node_index;

static uint32_t find_node(node_index *by_id, uint32_t scope, name_id id)
{
    uint32_t key[] = {scope, id};
    const uint32_t *index = id == NO_NAME ? NULL : memo_find(by_id, KEY_OF(key));
    return index ? *index : NO_NODE;
}

static void link_nodes(struct json_profile *profile, node_index *by_id)
{
    array_for_each(node, &profile->nodes) {
        uint32_t key[] = {node->scope, node->id};
        bool is_new;
        *memo_get(by_id, KEY_OF(key), &is_new) = (uint32_t)(node - profile->nodes.items);
    }
    array_for_each(node, &profile->nodes) {
        if (node->parent_id != NO_NAME)
            node->parent = find_node(by_id, node->scope, node->parent_id);
    }
    array_for_each(link, &profile->links) {
        uint32_t child = find_node(by_id, profile->nodes.items[link->parent].scope, link->child_id);
        if (child != NO_NODE)
            profile->nodes.items[child].parent = link->parent;
    }
}

/* As in Chrome's DevTools, a sample lasts until the next, and the last one the mean interval. */
static void fold_track(struct json_profile *profile, node_index *by_id, struct json_track *track)
{
    struct sink *sink = profile->sink;
    event_list *samples = &track->samples;
    sort_events(samples, compare_times);
    int64_t span = array_last(samples).time - samples->items[0].time;
    int64_t period = span / (int64_t)(samples->count > 1 ? samples->count - 1 : 1);
    uint32_t scope =
        track->has_nodes ? (uint32_t)(track - profile->tracks.values.items) : FILE_SCOPE;
    stack_id root = track_root(profile, track);

    sink_state_unit(sink, STR("ns"));
    for (size_t i = 0; i < samples->count; i++) {
        const struct event *sample = &samples->items[i];
        uint32_t node = find_node(by_id, scope, sample->name);
        if (node == NO_NODE)
            sink_note(sink, &unknown_node);
        int64_t length = i + 1 < samples->count ? sample[1].time - sample->time : period;
        add_time(profile, node_stack(profile, root, node), track->start + sample->time, length,
                 AT_INSTANT);
    }
    sink->records += samples->count;
    sampling_add(&sink_account(sink)->sampling, weight_of((uint64_t)span + (uint64_t)period),
                 (double)period);
}

static void fold_nodes(struct json_profile *profile)
{
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct call_node *node = &profile->nodes.items[i];
        if (!node->bytes && !node->hits)
            continue;
        sink_state_unit(profile->sink, node->bytes ? STR("bytes") : STR("samples"));
        profile->sink->records++;
        sink_add_sample(profile->sink, &(struct sample){node_stack(profile, EMPTY_STACK, i),
                                                        node->bytes ? node->bytes : node->hits});
    }
}

/* Folds the tracks' samples or, if there are none, the nodes' own counts. */
static void fold_samples(struct json_profile *profile)
{
    node_index by_id = {0};
    link_nodes(profile, &by_id);
    uint64_t records = profile->sink->records;
    array_for_each(track, &profile->tracks.values) {
        if (track->samples.count)
            fold_track(profile, &by_id, track);
    }
    if (profile->sink->records == records)
        fold_nodes(profile);
    memo_deinit(&by_id);
}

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

/* The begins that have no end yet. */
struct open_begins {
    ARRAY(struct event *) stack; /* outermost first */
    uint32_t *counts;            /* by name */
};

static name_id innermost_name(const struct open_begins *open)
{
    return open->stack.count ? array_last(&open->stack)->name : NO_NAME;
}

static void close_innermost(struct open_begins *open, int64_t time)
{
    struct event *begin = open->stack.items[--open->stack.count];
    begin->end = time;
    open->counts[begin->name]--;
}

/*
 * Gives each begin its end, if it has one. By the format's rule an end closes the innermost begin,
 * whatever its name. Where events were lost, the names tell which.
 */
static void pair_events(event_list *events, struct open_begins *open, struct sink *sink)
{
    bool has_losses = !is_balanced(events);
    array_for_each(event, events) {
        if (event->end == ENDS && event->name != NO_NAME && event->name != innermost_name(open))
            untie(event, events->items + events->count, innermost_name(open));
        if (event->end == BEGINS) {
            array_push(&open->stack, event);
            open->counts[event->name]++;
        }
        if (event->end != ENDS)
            continue;
        bool goes_by_name = has_losses && event->name != NO_NAME;
        if (!open->stack.count || (goes_by_name && !open->counts[event->name])) {
            sink_note(sink, &unbegun);
            continue;
        }
        while (goes_by_name && innermost_name(open) != event->name) {
            sink_note(sink, &unended);
            close_innermost(open, event->time);
        }
        close_innermost(open, event->time);
    }
    while (open->stack.count)
        close_innermost(open, RUNS_ON);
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

struct nesting {
    struct json_profile *profile;
    ARRAY(struct open_span {
        stack_id stack;
        int64_t end;
    }) open;
    int64_t now; /* all time before it has been given to a stack */
};

static void advance(struct nesting *nesting, int64_t time)
{
    if (nesting->open.count)
        add_time(nesting->profile, array_last(&nesting->open).stack, nesting->now,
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

/* Pairs each begin with its end, and nests the spans by their times. */
static void fold_events(struct json_profile *profile)
{
    struct sink *sink = profile->sink;
    struct open_begins open = {.counts = memory_new(sink_name_count(sink), sizeof(uint32_t))};
    array_for_each(track, &profile->tracks.values) {
        if (!track->events.count)
            continue;
        sink_state_unit(sink, STR("ns"));
        sink->records += track->events.count;
        sort_events(&track->events, compare_times);
        pair_events(&track->events, &open, sink);
        keep_spans(&track->events, sink);
        sort_events(&track->events, compare_spans);
        nest_spans(profile, track);
    }
    array_deinit(&open.stack);
    free(open.counts);
}

void json_profile_fold(struct json_profile *profile, bool prefers_events)
{
    struct sink *sink = profile->sink;
    uint64_t samples = 0;
    uint64_t events = 0;
    array_for_each(track, &profile->tracks.values) {
        samples += track->samples.count;
        events += track->events.count;
    }
    bool takes_events = events && (!samples || prefers_events);
    if (samples && events)
        notes_count(&sink->notes, takes_events ? &beside_events : &beside_samples,
                    takes_events ? samples : events, sink->at);
    if (profile->asynchronous_events && (takes_events || !samples))
        notes_count(&sink->notes, &asynchronous, profile->asynchronous_events, sink->at);
    if (takes_events)
        fold_events(profile);
    else
        fold_samples(profile);
    sink_account(sink)->duration += (uint64_t)(profile->covered.end - profile->covered.start);
}

void json_profile_deinit(struct json_profile *profile)
{
    names_deinit(&profile->ids);
    array_deinit(&profile->nodes);
    array_deinit(&profile->links);
    array_deinit(&profile->path);
    array_for_each(track, &profile->tracks.values) {
        array_deinit(&track->samples);
        array_deinit(&track->events);
    }
    memo_deinit(&profile->tracks);
}
