#include "collapse/kernel/assemble/pending.h"

static const struct note_kind traceless = {
    "report", "left out for having no call trace",
    "the log may be cut, or lack the kernel's warning and info levels"};

static struct call_trace *take(struct pending_reports *pending, size_t index)
{
    struct call_trace *trace = pending->traces[index];
    pending->count--;
    if (index == pending->count)
        pending->newest_is_fresh = false;
    for (; index < pending->count; index++)
        pending->traces[index] = pending->traces[index + 1];
    return trace;
}

static void drop(struct pending_reports *pending, size_t index)
{
    struct call_trace *trace = take(pending, index);
    bool has_task_and_pc = trace->has_task_line && trace->frames.count;
    if (!trace->may_lack_trace || has_task_and_pc)
        notes_count(&trace->host->assembly->sink->notes, &traceless, 1, trace->at);
    trace->is_traceless = true;
    log_host_add_trace(trace->host, trace);
}

void pending_drop_optional(struct pending_reports *pending)
{
    for (size_t i = pending->count; i-- > 0;) {
        if (pending->traces[i]->may_lack_trace && !pending->traces[i]->frames.count)
            drop(pending, i);
    }
}

void pending_clear(struct pending_reports *pending)
{
    while (pending->count)
        drop(pending, pending->count - 1);
}

struct call_trace *pending_add(struct pending_reports *pending, struct call_trace *trace)
{
    pending_drop_optional(pending);
    if (pending->count == MAX_PENDING)
        drop(pending, 0);
    pending->newest_is_fresh = true;
    return pending->traces[pending->count++] = trace;
}

static bool is_continued_by(const struct call_trace *trace, const struct log_match *header)
{
    if (!(header->rule->joins & KIND_BIT(trace->kind)) ||
        (trace->needs_no_title && !header->rule->needs_no_title))
        return false;
    if (!trace->has_task_line)
        return call_trace_agrees(trace, header);

    /* Old kernels and arm32 name the task twice. */
    return header->rule->is_task_line && trace->pid == log_match_decimal(header, "pid");
}

struct call_trace *pending_find(const struct pending_reports *pending,
                                const struct log_match *header)
{
    for (size_t i = pending->count; i-- > 0;) {
        struct call_trace *trace = pending->traces[i];
        bool is_fresh = pending->newest_is_fresh && i + 1 == pending->count;
        bool may_join = is_fresh || (header->rule->is_task_line && !trace->has_task_line);
        if (may_join && is_continued_by(trace, header))
            return trace;
    }
    return NULL;
}

/* The task line comes last, so a report that has it is ahead of a newer one that does not. */
static size_t index_of_next(const struct pending_reports *pending)
{
    if (pending->newest_is_fresh) {
        const struct call_trace *newest = pending->traces[pending->count - 1];
        if (newest->may_lack_trace || newest->needs_no_title)
            return pending->count - 1;
    }
    for (size_t i = pending->count; i-- > 0;) {
        if (pending->traces[i]->has_task_line)
            return i;
    }
    return pending->newest_is_fresh ? pending->count - 1 : MAX_PENDING;
}

struct call_trace *pending_next(const struct pending_reports *pending)
{
    size_t index = index_of_next(pending);
    return index < pending->count ? pending->traces[index] : NULL;
}

struct call_trace *pending_next_if_fresh(const struct pending_reports *pending)
{
    return pending->newest_is_fresh ? pending_next(pending) : NULL;
}

struct call_trace *pending_take_next(struct pending_reports *pending)
{
    size_t index = index_of_next(pending);
    return index < pending->count ? take(pending, index) : NULL;
}
