#include "collapse/ftrace/latency/spans.h"

/* In ns. The kernel prints a time stamp in whole us. */
#define STAMP_STEP 1000

static int64_t later_by(int64_t time, uint64_t ns)
{
    return ns < (uint64_t)(INT64_MAX - time) ? time + (int64_t)ns : INT64_MAX;
}

/* A call begins no sooner than its caller, nor before the call before it has ended. */
static int64_t refine_start(const span_list *spans, int64_t time)
{
    int64_t earliest = spans->count ? array_last(spans).time.end : 0;
    return earliest > time && earliest - time < STAMP_STEP ? earliest : time;
}

static void find_own_parts(struct interval call, const span_list *spans, size_t first_callee,
                           interval_list *own)
{
    int64_t from = call.start;
    for (size_t i = first_callee; i < spans->count; i++) {
        struct interval callee = spans->items[i].time;
        if (callee.start > from)
            array_push(own, {from, callee.start});
        if (callee.end > from)
            from = callee.end;
    }
    array_push(own, {from, call.end > from ? call.end : from});
}

/* Finds when the call began, from its entry if there was one, and removes it with its callees. */
static struct interval take_exit(span_list *spans, const struct trace_event *exit, int64_t time,
                                 interval_list *own)
{
    size_t first_callee = spans->count;
    while (first_callee && spans->items[first_callee - 1].depth > exit->call.depth)
        first_callee--;
    const struct call_span *entry = first_callee ? &spans->items[first_callee - 1] : NULL;
    bool has_entry = entry && entry->is_open && entry->depth == exit->call.depth;

    int64_t start = exit->call.ns < (uint64_t)time ? time - (int64_t)exit->call.ns : 0;
    if (has_entry)
        start = entry->time.start;
    struct interval call = {start, later_by(start, exit->call.ns)};
    find_own_parts(call, spans, first_callee, own);
    spans->count = first_callee - has_entry;
    return call;
}

void spans_add(span_list *spans, const struct trace_event *event, interval_list *own)
{
    own->count = 0;
    int64_t time = trace_time(event);
    if (time == NO_TIME)
        return;

    struct call_span span = {event->call.depth, .is_open = event->kind == TRACE_ENTRY};
    if (event->kind == TRACE_EXIT) {
        span.time = take_exit(spans, event, time, own);
    } else {
        time = refine_start(spans, time);
        span.time = (struct interval){time, later_by(time, event->call.ns)};
    }
    if (event->kind == TRACE_LEAF)
        array_push(own, span.time);
    if (!event->call.depth)
        spans->count = 0;
    array_push(spans, span);
}

void spans_fit(const interval_list *own, uint64_t self, interval_list *fitted)
{
    array_for_each(part, own) {
        uint64_t length = (uint64_t)(part->end - part->start);
        if (length > self || part == &array_last(own))
            length = self;
        if (length)
            array_push(fitted, {part->start, later_by(part->start, length)});
        self -= length;
    }
}
