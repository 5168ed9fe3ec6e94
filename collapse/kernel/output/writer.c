#include "collapse/kernel/output/writer.h"

#include <inttypes.h>

/* As bcc's offwaketime marks the stack of the task that another waits for. */
#define OWNER_MARK 'w'

#define COLUMNS "file\tline\tkind\thost\trelease\tcpu\tcomm\tpid\tfunctions"
#define LONG_COLUMNS "\ttime\tuptime\tboot\theader\towner"

static const struct note_kind later_boot = {
    "call trace", "of later boots timed by an uptime that starts again",
    "save the log with dates, or choose one with collapse-kernel --boot=N"};

void trace_writer_init(struct trace_writer *writer, const struct kernel_settings *settings,
                       struct sink *sink)
{
    *writer = (struct trace_writer){
        .settings = settings, .sink = sink, .selection = {.settings = settings, .sink = sink}};
    if (settings->bytes)
        sink_state_unit(sink, STR("bytes"));
}

void trace_writer_deinit(struct trace_writer *writer)
{
    selection_deinit(&writer->selection);
    buffer_deinit(&writer->text);
    array_deinit(&writer->dated);
    array_for_each(row, &writer->rows)
        buffer_deinit(&row->text);
    array_deinit(&writer->rows);
}

/* Pushes nothing for a frame with no name. */
static void push(struct trace_writer *writer, struct frame frame)
{
    if (!frame.function.len)
        return;
    name_id name = sink_frame(writer->sink, &frame);
    writer->stack_bytes += sink_text(writer->sink, name).len + 1;
    if (writer->stack_bytes > MAX_LINE)
        sink_fail(writer->sink, STATUS_FAILED, LONG_STACK_MESSAGE);
    else
        writer->stack = sink_push(writer->sink, writer->stack, name);
}

static void push_str(struct trace_writer *writer, struct str text)
{
    push(writer, (struct frame){.function = text});
}

/* Pushes the text that has been built, and empties it. */
static void push_text(struct trace_writer *writer, char mark)
{
    push(writer, (struct frame){.function = buffer_str(&writer->text), .mark = mark});
    writer->text.len = 0;
}

static void push_frame(struct trace_writer *writer, const struct log_frame *frame, char mark)
{
    struct frame parts = {.function = text_or_empty(writer->sink, frame->function),
                          .mark = mark,
                          .is_guess = frame->grade == GRADE_GUESS};
    if (writer->settings->module)
        parts.module = text_or_empty(writer->sink, frame->module);
    if (frame->grade == GRADE_ADDRESS) {
        buffer_printf(&writer->text, "0x%" PRIx64, frame->offset);
        parts.function = buffer_str(&writer->text);
    } else if (frame->offset != NO_NUMBER && !writer->settings->no_offset) {
        buffer_printf(&writer->text, "+0x%" PRIx64, frame->offset);
        parts.offset = buffer_str(&writer->text);
    }
    push(writer, parts);
    writer->text.len = 0;
}

static enum frame_grade best_grade(const struct call_trace *trace)
{
    enum frame_grade best = GRADE_MARKER;
    array_for_each(frame, &trace->frames)
        best = frame->grade < best ? frame->grade : best;
    return best;
}

static void push_frames(struct trace_writer *writer, const struct call_trace *trace)
{
    enum frame_grade best = best_grade(trace);
    for (size_t i = trace->frames.count; i-- > 0;) {
        const struct log_frame *frame = &trace->frames.items[i];
        if (frame->grade == best || frame->grade == GRADE_MARKER)
            push_frame(writer, frame, '\0');
    }
    if (!trace->frames.count)
        push_str(writer, STR(NO_STACK_FRAME));
}

static void push_task(struct trace_writer *writer, const struct call_trace *trace, char mark)
{
    const struct kernel_settings *settings = writer->settings;
    const struct report_style *style = &report_styles[trace->kind];
    struct buffer *text = &writer->text;
    if (!settings->no_process_name) {
        buffer_add(text, str_from(trace->comm));
        if (trace->pid != NO_NUMBER && !settings->no_pid && style->details != DETAILS_ALLOCATION)
            buffer_printf(text, "(%" PRIu64 ")", trace->pid);
    }
    if (settings->block_seconds && style->before_seconds && trace->seconds != NO_NUMBER)
        buffer_printf(text, "%s%s%" PRIu64 "%s", text->len ? " " : "", style->before_seconds,
                      trace->seconds, style->after_seconds);
    push_text(writer, mark);
}

static void push_heading(struct trace_writer *writer, const struct call_trace *trace)
{
    const struct kernel_settings *settings = writer->settings;
    const struct sink *sink = writer->sink;
    const struct report_style *style = &report_styles[trace->kind];
    if (settings->host)
        push_str(writer, text_or_empty(sink, trace->host->name));
    if (!settings->no_release)
        push_str(writer, text_or_empty(sink, trace->release));
    push_str(writer, str_from(style->heading));

    bool is_allocation = style->details == DETAILS_ALLOCATION;
    if (is_allocation && trace->order != NO_NAME && !settings->no_page_order)
        buffer_printf(&writer->text, "order %s", sink_text(sink, trace->order).data);
    if (style->details == DETAILS_CPU_AND_TASK && trace->cpu != NO_NUMBER && !settings->no_cpu)
        buffer_printf(&writer->text, "CPU#%" PRIu64, trace->cpu);
    push_text(writer, '\0');
    if (is_allocation && !settings->no_page_type)
        push_str(writer, text_or_empty(sink, trace->gfp));
    push_task(writer, trace, '\0');
}

/* The owner's stack stands upside down on the waiter's: innermost frame first, and task last. */
static void push_owner(struct trace_writer *writer, const struct call_trace *owner)
{
    push_str(writer, STR(WAKER_SEPARATOR));
    enum frame_grade best = best_grade(owner);
    array_for_each(frame, &owner->frames) {
        if (frame->grade == best)
            push_frame(writer, frame, OWNER_MARK);
    }
    push_task(writer, owner, OWNER_MARK);
}

/* The first trace that has a time chooses the clock: its date, or else its uptime. */
static void add_timed(struct trace_writer *writer, const struct call_trace *trace,
                      struct sample sample)
{
    bool has_date = trace->date.printed.day && trace->date.printed.has_clock;
    bool has_uptime = trace->time.uptime != NO_TIME;
    if (writer->clock == NO_CLOCK_YET && (has_date || has_uptime)) {
        writer->clock = has_date ? ON_CALENDAR : ON_UPTIME;
        sink_set_clock(writer->sink, has_date ? CALENDAR_CLOCK : UPTIME_CLOCK);
    }
    if (writer->clock == ON_CALENDAR && has_date) {
        array_push(&writer->dated, {sample, trace->date});
        return;
    }
    if (writer->clock == ON_UPTIME && has_uptime) {
        sample.timing = AT_INSTANT;
        sample.time = trace->time.uptime;
        if (trace->boot > 1 && !writer->settings->boot.is_given)
            notes_count(&writer->sink->notes, &later_boot, 1, trace->at);
    }
    sink_add_sample(writer->sink, &sample);
}

static void add_sample(struct trace_writer *writer, const struct call_trace *trace)
{
    const struct kernel_settings *settings = writer->settings;
    writer->stack = EMPTY_STACK;
    writer->stack_bytes = 0;
    push_heading(writer, trace);
    push_frames(writer, trace);
    if (settings->owners && trace->owner)
        push_owner(writer, trace->owner);

    struct sample sample = {.stack = writer->stack, .weight = WEIGHT_ONE};
    if (settings->bytes)
        sample.weight = weight_of(stated_bytes(settings, trace));
    if (sink_keeps_times(writer->sink))
        add_timed(writer, trace, sample);
    else
        sink_add_sample(writer->sink, &sample);
}

/* Ends the cell that has been added to the row. An empty one gets a dash. */
static void end_cell(struct buffer *row)
{
    buffer_add(row, !row->len || str_last(buffer_str(row)) == '\t' ? STR("-\t") : STR("\t"));
}

static void add_cell(struct buffer *row, struct str text)
{
    buffer_add_tsv_cell(row, text);
    end_cell(row);
}

static void add_number_cell(struct buffer *row, uint64_t number)
{
    if (number != NO_NUMBER)
        buffer_add_u64(row, number);
    end_cell(row);
}

static void add_functions(struct trace_writer *writer, struct buffer *row,
                          const struct call_trace *trace)
{
    struct buffer *text = &writer->text;
    text->len = 0;
    for (size_t i = trace->frames.count; i-- > 0;) {
        const struct log_frame *frame = &trace->frames.items[i];
        if (frame->grade != GRADE_RELIABLE)
            continue;
        if (text->len)
            buffer_add_byte(text, ';');
        buffer_add(text, sink_text(writer->sink, frame->function));
    }
    add_cell(row, buffer_str(text));
}

static void add_long_cells(struct buffer *row, const struct call_trace *trace)
{
    date_print(row, trace->date.printed);
    end_cell(row);
    int64_t uptime = trace->time.uptime;
    if (uptime != NO_TIME)
        buffer_printf(row, "%" PRId64 ".%06" PRId64, uptime / NS_PER_SECOND,
                      uptime % NS_PER_SECOND / 1000);
    end_cell(row);
    add_number_cell(row, trace->boot);

    bool starts_above = trace->kind == REPORT_OTHER && trace->line_above.len;
    add_cell(row, buffer_str(starts_above ? &trace->line_above : &trace->header));
    if (trace->owner) {
        buffer_add_tsv_cell(row, str_from(trace->owner->comm));
        buffer_printf(row, "(%" PRIu64 ")", trace->owner->pid);
    }
    end_cell(row);
}

static void add_row(struct trace_writer *writer, const struct call_trace *trace)
{
    struct buffer row = {0};
    add_cell(&row, str_from(trace->at.file));
    add_number_cell(&row, trace->at.line);
    add_cell(&row, str_from(report_styles[trace->kind].name));
    add_cell(&row, text_or_empty(writer->sink, trace->host->name));
    add_cell(&row, text_or_empty(writer->sink, trace->release));
    add_number_cell(&row, trace->cpu);
    add_cell(&row, str_from(trace->comm));
    add_number_cell(&row, trace->pid);
    add_functions(writer, &row, trace);
    if (writer->settings->list == LIST_LONG)
        add_long_cells(&row, trace);
    row.data[row.len - 1] = '\n';
    array_push(&writer->rows, {trace->at, row});
}

void trace_writer_add(struct trace_writer *writer, const struct call_trace *trace)
{
    if (!selection_keeps(&writer->selection, trace))
        return;
    if (writer->settings->list)
        add_row(writer, trace);
    else
        add_sample(writer, trace);
}

static int by_location(const void *left, const void *right)
{
    const struct trace_row *a = left;
    const struct trace_row *b = right;
    int order = location_compare(a->at, b->at);
    return order ? order : str_compare(buffer_str(&a->text), buffer_str(&b->text));
}

static void write_columns(struct trace_writer *writer)
{
    if (!writer->has_columns)
        buffer_printf(writer->settings->table, "%s%s\n", COLUMNS,
                      writer->settings->list == LIST_LONG ? LONG_COLUMNS : "");
    writer->has_columns = true;
}

void trace_writer_release_rows(struct trace_writer *writer, struct location end)
{
    array_sort(&writer->rows, by_location);
    size_t kept = 0;
    array_for_each(row, &writer->rows) {
        if (location_compare(row->at, end) >= 0) {
            writer->rows.items[kept++] = *row;
            continue;
        }
        write_columns(writer);
        buffer_add(writer->settings->table, buffer_str(&row->text));
        buffer_deinit(&row->text);
    }
    writer->rows.count = kept;
}

void trace_writer_finish(struct trace_writer *writer, const struct year_guess *years)
{
    selection_finish(&writer->selection);
    if (writer->settings->list)
        write_columns(writer);
    trace_writer_release_rows(writer, END_OF_INPUT);
    array_for_each(dated, &writer->dated) {
        dated->sample.time = year_guess_time(years, dated->date);
        dated->sample.timing = dated->sample.time < 0 ? UNTIMED : AT_INSTANT;
        sink_add_sample(writer->sink, &dated->sample);
    }
}
