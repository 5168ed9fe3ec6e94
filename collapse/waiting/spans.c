#include "collapse/waiting/spans.h"

#define MAX_HELD 65536

void spans_deinit(struct held_spans *spans)
{
    array_deinit(&spans->held);
}

static int64_t length_of(const struct held_span *span)
{
    return span->time.end - span->time.start;
}

static void release(struct held_spans *spans, const struct held_span *span)
{
    weight_t ns = weight_of((uint64_t)length_of(span));
    sink_add_sample(spans->sink, &(struct sample){span->stack, ns, OVER_SPAN, span->time.start});
}

/* Doubles the length that a span needs to be held, and releases those that are now too short. */
static void hold_fewer(struct held_spans *spans)
{
    spans->max_unheld_ns = 2 * spans->max_unheld_ns + 1;
    size_t kept = 0;
    array_for_each(span, &spans->held) {
        if (length_of(span) > spans->max_unheld_ns)
            spans->held.items[kept++] = *span;
        else
            release(spans, span);
    }
    spans->held.count = kept;
}

void spans_add(struct held_spans *spans, struct held_span span)
{
    if (length_of(&span) > spans->max_unheld_ns)
        array_push(&spans->held, span);
    else if (length_of(&span))
        release(spans, &span);
    while (spans->held.count == MAX_HELD)
        hold_fewer(spans);
}

uint64_t spans_cancel(struct held_spans *spans, uint32_t group, int64_t since)
{
    size_t count = spans->held.count;
    size_t kept = count;
    while (kept && spans->held.items[kept - 1].time.end > since)
        kept--;
    for (size_t i = kept; i < count; i++) {
        if (spans->held.items[i].group != group)
            spans->held.items[kept++] = spans->held.items[i];
    }
    spans->held.count = kept;
    return count - kept;
}

void spans_release(struct held_spans *spans)
{
    array_for_each(span, &spans->held)
        release(spans, span);
    spans->held.count = 0;
}
