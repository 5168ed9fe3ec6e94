#include "collapse/ftrace/event.h"

#define ADVICE "enlarge the buffer (trace-cmd record -b, buffer_size_kb) or trace less"

static const struct note_kind counted = {"event", "lost in the recording", ADVICE};
static const struct note_kind uncounted = {"gap", "with an unknown number of lost events", ADVICE};

void trace_note(struct sink *sink, const struct note_kind *kind, uint64_t line)
{
    notes_count(&sink->notes, kind, 1, trace_locate(sink, line));
}

void trace_note_loss(struct sink *sink, uint64_t count)
{
    if (count)
        notes_count(&sink->notes, &counted, count, sink->at);
    else
        sink_note(sink, &uncounted);
}

void trace_set_clock(struct sink *sink, const struct trace_event *event, const char **last)
{
    int64_t time = trace_time(event);
    if (time == NO_TIME)
        return;
    const char *clock = TRACE_CLOCK;
    if (event->stamp.kind == STAMP_SECONDS)
        clock = time_is_date(time) ? CALENDAR_CLOCK : UPTIME_CLOCK;
    if (clock != *last)
        sink_set_clock(sink, clock);
    *last = clock;
}

void trace_fail_untimed(struct sink *sink, const struct trace_event *event)
{
    sink_fail(sink, STATUS_MISUSE, "waits cannot be measured with no time; %s",
              event->stamp.kind == STAMP_COUNTER ? COUNTER_ADVICE : "set options/context-info");
}

name_id trace_name_task(struct sink *sink, struct trace_task task, bool no_pid)
{
    struct buffer *text = &sink->frame_text;
    buffer_set(text, task.comm != NO_NAME ? sink_text(sink, task.comm) : STR("[unknown task]"));
    if (task.pid != NO_PID && !no_pid) {
        buffer_add_byte(text, '-');
        buffer_add_u64(text, task.pid);
    }
    return sink_name(sink, buffer_str(text));
}

name_id trace_name_number(struct sink *sink, const char *prefix, uint64_t number)
{
    buffer_set(&sink->frame_text, str_from(prefix));
    buffer_add_u64(&sink->frame_text, number);
    return sink_name(sink, buffer_str(&sink->frame_text));
}

stack_id trace_graft(struct sink *sink, stack_id callers, stack_id stack, struct grafts *grafts)
{
    if (callers == EMPTY_STACK)
        return stack;
    array_extend(&grafts->latest, (size_t)stack + 1);
    struct graft *graft = &grafts->latest.items[stack];
    if (graft->callers != callers) {
        *graft = (struct graft){callers, callers};
        sink_stack_names(sink, stack, &grafts->path);
        array_for_each(name, &grafts->path)
            graft->result = sink_push(sink, graft->result, *name);
    }
    return graft->result;
}

void grafts_deinit(struct grafts *grafts)
{
    array_deinit(&grafts->latest);
    array_deinit(&grafts->path);
}
