#include "collapse/kernel/output/fold.h"

#include <inttypes.h>

/* As bcc's offwaketime marks the stack of the task that another waits for. */
#define OWNER_MARK 'w'

static const struct note_kind later_boot = {
    "call trace", "of later boots timed by an uptime that starts again",
    "save the log with dates, or choose one with collapse-kernel --boot=N"};

void folder_deinit(struct folder *folder)
{
    buffer_deinit(&folder->text);
    array_deinit(&folder->dated);
}

/* Pushes nothing for a frame with no name. */
static void push(struct folder *folder, struct frame frame)
{
    if (!frame.function.len)
        return;
    name_id name = sink_frame(folder->sink, &frame);
    folder->stack_bytes += sink_text(folder->sink, name).len + 1;
    if (folder->stack_bytes > MAX_LINE)
        sink_fail(folder->sink, STATUS_FAILED, LONG_STACK_MESSAGE);
    else
        folder->stack = sink_push(folder->sink, folder->stack, name);
}

static void push_str(struct folder *folder, struct str text)
{
    push(folder, (struct frame){.function = text});
}

/* Pushes the text that has been built, and empties it. */
static void push_text(struct folder *folder, char mark)
{
    push(folder, (struct frame){.function = buffer_str(&folder->text), .mark = mark});
    folder->text.len = 0;
}

static void push_frame(struct folder *folder, const struct log_frame *frame, char mark)
{
    struct frame parts = {.function = text_or_empty(folder->sink, frame->function),
                          .mark = mark,
                          .is_guess = frame->grade == GRADE_GUESS};
    if (folder->settings->module)
        parts.module = text_or_empty(folder->sink, frame->module);
    if (frame->grade == GRADE_ADDRESS) {
        buffer_printf(&folder->text, "0x%" PRIx64, frame->offset);
        parts.function = buffer_str(&folder->text);
    } else if (frame->offset != NO_NUMBER && !folder->settings->no_offset) {
        buffer_printf(&folder->text, "+0x%" PRIx64, frame->offset);
        parts.offset = buffer_str(&folder->text);
    }
    push(folder, parts);
    folder->text.len = 0;
}

static enum frame_grade best_grade(const struct call_trace *trace)
{
    enum frame_grade best = GRADE_MARKER;
    array_for_each(frame, &trace->frames)
        best = frame->grade < best ? frame->grade : best;
    return best;
}

static void push_frames(struct folder *folder, const struct call_trace *trace)
{
    enum frame_grade best = best_grade(trace);
    for (size_t i = trace->frames.count; i-- > 0;) {
        const struct log_frame *frame = &trace->frames.items[i];
        if (frame->grade == best || frame->grade == GRADE_MARKER)
            push_frame(folder, frame, '\0');
    }
    if (!trace->frames.count)
        push_str(folder, STR(NO_STACK_FRAME));
}

static void push_allocation(struct folder *folder, const struct call_trace *trace)
{
    if (trace->order != NO_NAME && !folder->settings->no_page_order)
        buffer_printf(&folder->text, "order %s", text_or_empty(folder->sink, trace->order).data);
    push_text(folder, '\0');
    if (!folder->settings->no_page_type)
        push_str(folder, text_or_empty(folder->sink, trace->gfp));
}

static void push_task(struct folder *folder, const struct call_trace *trace, char mark)
{
    const struct kernel_settings *settings = folder->settings;
    const struct report_style *style = &report_styles[trace->kind];
    struct buffer *text = &folder->text;
    if (!settings->no_process_name) {
        buffer_add(text, str_from(trace->comm));
        if (trace->pid != NO_NUMBER && !settings->no_pid && style->details != DETAILS_ALLOCATION)
            buffer_printf(text, "(%" PRIu64 ")", trace->pid);
    }
    if (settings->block_seconds && style->before_seconds && trace->seconds != NO_NUMBER)
        buffer_printf(text, "%s%s%" PRIu64 "%s", text->len ? " " : "", style->before_seconds,
                      trace->seconds, style->after_seconds);
    push_text(folder, mark);
}

static void push_heading(struct folder *folder, const struct call_trace *trace)
{
    const struct report_style *style = &report_styles[trace->kind];
    if (folder->settings->host)
        push_str(folder, text_or_empty(folder->sink, trace->host->name));
    if (!folder->settings->no_release)
        push_str(folder, text_or_empty(folder->sink, trace->release));
    push_str(folder, str_from(style->heading));

    if (style->details == DETAILS_ALLOCATION)
        push_allocation(folder, trace);
    if (style->details == DETAILS_CPU_AND_TASK && trace->cpu != NO_NUMBER &&
        !folder->settings->no_cpu) {
        buffer_printf(&folder->text, "CPU#%" PRIu64, trace->cpu);
        push_text(folder, '\0');
    }
    push_task(folder, trace, '\0');
}

/* The owner's stack stands upside down on the waiter's: its innermost frame first, its task last.
 */
static void push_owner(struct folder *folder, const struct call_trace *owner)
{
    push_str(folder, STR(WAKER_SEPARATOR));
    enum frame_grade best = best_grade(owner);
    array_for_each(frame, &owner->frames) {
        if (frame->grade == best)
            push_frame(folder, frame, OWNER_MARK);
    }
    push_task(folder, owner, OWNER_MARK);
}

/* The first trace that has a time chooses the clock: its date, or else its uptime. */
static void add_timed(struct folder *folder, const struct call_trace *trace, struct sample sample)
{
    bool has_date = trace->date.printed.day && trace->date.printed.has_clock;
    bool has_uptime = trace->time.uptime != NO_TIME;
    if (folder->clock == NO_CLOCK_YET && (has_date || has_uptime)) {
        folder->clock = has_date ? ON_CALENDAR : ON_UPTIME;
        sink_set_clock(folder->sink, has_date ? CALENDAR_CLOCK : UPTIME_CLOCK);
    }
    if (folder->clock == ON_CALENDAR && has_date) {
        array_push(&folder->dated, {sample.stack, sample.weight, trace->date});
        return;
    }
    if (folder->clock == ON_UPTIME && has_uptime) {
        sample.timing = AT_INSTANT;
        sample.time = trace->time.uptime;
        if (trace->boot > 1 && !folder->settings->boot.is_given)
            notes_count(&folder->sink->notes, &later_boot, 1, trace->at);
    }
    sink_add_sample(folder->sink, &sample);
}

void folder_add(struct folder *folder, const struct call_trace *trace)
{
    const struct kernel_settings *settings = folder->settings;
    folder->stack = EMPTY_STACK;
    folder->stack_bytes = 0;
    push_heading(folder, trace);
    push_frames(folder, trace);
    if (settings->owners && trace->owner)
        push_owner(folder, trace->owner);

    struct sample sample = {.stack = folder->stack, .weight = WEIGHT_ONE};
    if (settings->bytes)
        sample.weight = weight_of(stated_bytes(settings, trace));
    if (sink_keeps_times(folder->sink))
        add_timed(folder, trace, sample);
    else
        sink_add_sample(folder->sink, &sample);
}

void folder_finish(struct folder *folder, const struct year_guess *years)
{
    array_for_each(dated, &folder->dated) {
        struct sample sample = {.stack = dated->stack, .weight = dated->weight};
        sample.time = year_guess_time(years, dated->date);
        sample.timing = sample.time < 0 ? UNTIMED : AT_INSTANT;
        sink_add_sample(folder->sink, &sample);
    }
}
