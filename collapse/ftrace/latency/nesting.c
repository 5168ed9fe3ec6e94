#include "collapse/ftrace/latency/nesting.h"

/* Each gap may be an interrupt, and interrupts nest at most this deep. */
#define MAX_GAPS 4

static const struct note_kind never_ended = {"call", "with no exit, given no self time"};
static const struct note_kind no_entry = {"exit", "with no entry left out"};
static const struct note_kind no_caller = {"call", "with lost callers put under [unknown]"};

void nesting_deinit(struct call_nesting *nesting)
{
    array_deinit(&nesting->calls);
    array_for_each(gap, &nesting->gaps)
        array_deinit(&gap->held.calls);
    array_deinit(&nesting->gaps);
    array_deinit(&nesting->held.calls);
}

/* The depth of a call that the innermost open one makes. */
static size_t next_depth(const struct call_nesting *nesting)
{
    return nesting->calls.count ? array_last(&nesting->calls).depth + 1 : 0;
}

bool open_call_ends_with(const struct open_call *call, const struct call_collector *collector,
                         const struct trace_call *exit)
{
    bool lacks_name = exit->function == NO_NAME || call->function == collector->unknown;
    return call->depth == exit->depth && (lacks_name || call->function == exit->function);
}

bool nesting_expects(const struct call_nesting *nesting, const struct call_collector *collector,
                     const struct trace_event *event)
{
    if (event->kind != TRACE_EXIT)
        return next_depth(nesting) == event->call.depth;
    return nesting->calls.count &&
           open_call_ends_with(&array_last(&nesting->calls), collector, &event->call);
}

static void hold(struct held_calls *held, const struct call_collector *collector,
                 const struct ended_call *ended)
{
    array_push(&held->calls, *ended);
    if (collector_should_merge(collector, held->calls.count, held->merged))
        held->calls.count = held->merged = ended_calls_merge(held->calls.items, held->calls.count);
}

/* Holds a finished call until the innermost gap closes or the outermost call ends, if it must. */
static void hold_or_collect(struct call_nesting *nesting, struct call_collector *collector,
                            const struct ended_call *ended)
{
    const struct ftracelat_settings *settings = collector->settings;
    struct depth_gap *gap = nesting->gaps.count ? &array_last(&nesting->gaps) : NULL;
    bool waits_for_call = nesting->calls.count && (settings->min_latency || settings->timeline);
    if (gap && (gap->depth || !waits_for_call))
        hold(&gap->held, collector, ended);
    else if (waits_for_call)
        hold(&nesting->held, collector, ended);
    else
        collector_add(collector, ended);
}

/* Credits time to the innermost open call of the function, so that its total counts it once. */
static void credit_recursion(struct call_nesting *nesting, name_id function, uint64_t ns)
{
    for (size_t i = nesting->calls.count; i-- > 0;) {
        struct open_call *call = &nesting->calls.items[i];
        if (call->function == function) {
            call->recursive = ns_add(call->recursive, ns);
            return;
        }
    }
}

/* Pops a call that took `ns`, of which `counted` are already in its function's total. */
static void pop(struct call_nesting *nesting, struct call_collector *collector, uint64_t ns,
                uint64_t counted)
{
    const struct open_call *call = &nesting->calls.items[--nesting->calls.count];
    if (collector->has_stats && --*collector_open_calls(collector, call->function))
        credit_recursion(nesting, call->function, counted);
    if (nesting->calls.count) {
        struct open_call *caller = &array_last(&nesting->calls);
        caller->inner = ns_add(caller->inner, ns);
        caller->in_interrupts = ns_add(caller->in_interrupts, call->in_interrupts);
        return;
    }
    if (!call->is_in_interrupt && collector_keeps(collector, ns, &call->start)) {
        array_for_each(ended, &nesting->held.calls)
            hold_or_collect(nesting, collector, ended);
    }
    nesting->held.calls.count = nesting->held.merged = 0;
}

static bool ends_in_gap(const struct call_nesting *nesting)
{
    return nesting->gaps.count && array_last(&nesting->gaps).depth == next_depth(nesting);
}

static stack_id innermost_path(const struct call_nesting *nesting, struct call_collector *collector,
                               const struct call_start *outermost)
{
    return nesting->calls.count ? array_last(&nesting->calls).path
                                : collector_root(collector, outermost);
}

/* For a call whose caller was lost. The open calls may have ended unseen, so they are left out. */
static stack_id unknown_path(struct call_collector *collector, const struct call_start *outermost)
{
    return sink_push(collector->sink, collector_root(collector, outermost), collector->unknown);
}

/* Closes the innermost gap. Its held calls go under the open call, or else under [unknown]. */
static void close_gap(struct call_nesting *nesting, struct call_collector *collector,
                      bool was_interrupt)
{
    struct depth_gap gap = nesting->gaps.items[--nesting->gaps.count];
    stack_id caller = was_interrupt ? innermost_path(nesting, collector, &gap.start)
                                    : unknown_path(collector, &gap.start);
    if (!was_interrupt)
        notes_count(&collector->sink->notes, &no_caller, gap.calls.count, gap.calls.first);
    array_for_each(ended, &gap.held.calls) {
        ended->path = collector_place(collector, ended->path, caller);
        hold_or_collect(nesting, collector, ended);
    }
    array_deinit(&gap.held.calls);
}

/* Gives up the calls and gaps at this depth and deeper. */
static void abandon_from(struct call_nesting *nesting, struct call_collector *collector,
                         size_t depth)
{
    while (next_depth(nesting) >= depth) {
        if (ends_in_gap(nesting))
            close_gap(nesting, collector, false);
        if (next_depth(nesting) == depth)
            return;
        const struct open_call *call = &array_last(&nesting->calls);
        trace_note(collector->sink, &never_ended, call->start.line);
        pop(nesting, collector, call->inner, call->recursive);
    }
}

void nesting_abandon(struct call_nesting *nesting, struct call_collector *collector)
{
    /* A gap right after the last outermost call is an interrupt, which no later event confirms. */
    if (nesting->outer_calls == OUTER_SEEN && !nesting->calls.count && nesting->gaps.count)
        close_gap(nesting, collector, true);
    abandon_from(nesting, collector, 0);
    nesting->outer_calls = OUTER_UNKNOWN;
}

/* The path under which a call at this depth goes. `outermost` is the task's outermost call. */
static stack_id find_caller(struct call_nesting *nesting, struct call_collector *collector,
                            size_t depth, const struct call_start *outermost)
{
    size_t expected = next_depth(nesting);
    if (depth == expected)
        return innermost_path(nesting, collector, outermost);
    bool may_be_interrupt = depth == expected + 1 &&
                            (nesting->calls.count || nesting->outer_calls != OUTER_LOST) &&
                            (ends_in_gap(nesting) || nesting->gaps.count < MAX_GAPS);
    if (!may_be_interrupt) {
        sink_note(collector->sink, &no_caller);
        return unknown_path(collector, outermost);
    }
    if (!ends_in_gap(nesting))
        array_push(&nesting->gaps, {.depth = expected, .start = *outermost});
    tally_add(&array_last(&nesting->gaps).calls, 1, collector->sink->at);
    return collector->unplaced;
}

static bool is_in_interrupt(const struct call_nesting *nesting)
{
    return nesting->calls.count && array_last(&nesting->calls).is_in_interrupt;
}

static void enter(struct call_nesting *nesting, struct call_collector *collector,
                  const struct trace_event *event)
{
    if (next_depth(nesting) > event->call.depth)
        abandon_from(nesting, collector, event->call.depth);

    array_reserve(&nesting->calls, nesting->calls.count + 1);
    struct open_call *call = &nesting->calls.items[nesting->calls.count];
    call->depth = event->call.depth;
    call->function = event->call.function;
    call->inner = call->recursive = call->in_interrupts = 0;
    call->start = call_start_of(event);
    stack_id caller = find_caller(nesting, collector, call->depth, &nesting->calls.items[0].start);
    call->path = sink_push(collector->sink, caller, call->function);
    call->is_in_interrupt =
        collector->settings->no_irq &&
        (is_in_interrupt(nesting) || collector_is_interrupt(collector, call->function));
    nesting->calls.count++;
    collector->sink->records++;
    if (collector->has_stats)
        ++*collector_open_calls(collector, call->function);
}

static void leave_interrupt(struct call_nesting *nesting, struct call_collector *collector,
                            uint64_t ns)
{
    array_last(&nesting->calls).in_interrupts = ns;
    pop(nesting, collector, 0, 0);
    if (!is_in_interrupt(nesting))
        sink_note(collector->sink, &interrupt_left_out);
}

static void leave(struct call_nesting *nesting, struct call_collector *collector, uint64_t ns)
{
    const struct open_call *call = &array_last(&nesting->calls);
    if (call->is_in_interrupt) {
        leave_interrupt(nesting, collector, ns);
        return;
    }
    ns = ns_less(ns, call->in_interrupts);
    if (collector->adds_at_once && !nesting->gaps.count && call->inner <= ns) {
        sink_add_sample(collector->sink, &(struct sample){call->path, weight_of(ns - call->inner)});
    } else {
        struct ended_call ended = {.path = call->path, .function = call->function};
        collector_measure(collector, ns, call->inner, &call->start, &ended);
        ended.times.total = ns_less(ns, call->recursive);
        hold_or_collect(nesting, collector, &ended);
    }
    if (nesting->calls.count == 1)
        collector_rank(collector, call->function, ns, &call->start);
    pop(nesting, collector, ns, ns);
}

static void take_exit(struct call_nesting *nesting, struct call_collector *collector,
                      const struct trace_event *event)
{
    if (next_depth(nesting) > trace_callers(event) || nesting->gaps.count)
        abandon_from(nesting, collector, trace_callers(event));
    if (nesting_expects(nesting, collector, event)) {
        leave(nesting, collector, event->call.ns);
        return;
    }
    abandon_from(nesting, collector, event->call.depth);
    sink_note(collector->sink, &no_entry);
    collector->sink->records++;
}

void nesting_add(struct call_nesting *nesting, struct call_collector *collector,
                 const struct trace_event *event)
{
    if (ends_in_gap(nesting) && nesting_expects(nesting, collector, event))
        close_gap(nesting, collector, true);

    if (event->kind == TRACE_EXIT)
        take_exit(nesting, collector, event);
    else
        enter(nesting, collector, event);
    if (event->kind == TRACE_LEAF)
        leave(nesting, collector, event->call.ns);

    if (!event->call.depth)
        nesting->outer_calls = OUTER_SEEN;
    else if (nesting->outer_calls == OUTER_UNKNOWN && !nesting->gaps.count)
        nesting->outer_calls = OUTER_LOST;
}
