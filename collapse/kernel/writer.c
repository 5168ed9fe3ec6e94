#include "collapse/kernel/writer.h"

static const struct note_kind out_of_order = {
    "file", "older than the one before, so that boots are numbered out of order",
    "name the oldest first, as `ls -tr` does"};

static const struct note_kind traceless_panic = {
    "kernel panic", "left out for having no call trace of its own", "--list=long shows the reason"};

static bool counts_boots(const struct kernel_settings *settings)
{
    return settings->list == LIST_LONG || settings->boot.is_given;
}

void trace_writer_init(struct trace_writer *writer, const struct kernel_settings *settings,
                       struct sink *sink)
{
    *writer = (struct trace_writer){
        .settings = settings,
        .sink = sink,
        .needs_dates = counts_boots(settings) || sink_keeps_times(sink) ||
                       time_bound_is_date(&settings->range.since) ||
                       time_bound_is_date(&settings->range.until),
        .selection = {settings, sink},
        .folder = {settings, sink},
        .table = {settings->list, sink},
    };
    date_reader_init(&writer->dates);
    if (settings->bytes)
        sink_state_unit(sink, STR("bytes"));
}

void trace_writer_deinit(struct trace_writer *writer)
{
    array_for_each(trace, &writer->held)
        call_trace_destroy(*trace);
    array_deinit(&writer->held);
    date_reader_deinit(&writer->dates);
    selection_deinit(&writer->selection);
    folder_deinit(&writer->folder);
    trace_table_deinit(&writer->table);
}

/* After an Oops the kernel prints no second trace, and a graph has the first. */
static void note_panic(struct trace_writer *writer, const struct call_trace *panic)
{
    if (writer->settings->list || panic->host->oops_boot != panic->boot)
        notes_count(&writer->sink->notes, &traceless_panic, 1, panic->at);
}

static void write_out(struct trace_writer *writer, struct call_trace *trace)
{
    if (selection_keeps(&writer->selection, trace)) {
        if (trace->is_traceless && writer->settings->list != LIST_LONG)
            note_panic(writer, trace);
        else if (writer->settings->list)
            trace_table_add(&writer->table, trace);
        else
            folder_add(&writer->folder, trace);
    }
    call_trace_destroy(trace);
}

static void write_or_hold(struct trace_writer *writer, struct call_trace *trace)
{
    if (writer->settings->boot.is_given && writer->settings->boot.number <= 0)
        array_push(&writer->held, trace);
    else
        write_out(writer, trace);
}

void trace_writer_end_group(struct trace_writer *writer, struct log_host *host)
{
    task_group_find_owners(&host->blocked_tasks, writer->sink);
    array_for_each(trace, &host->blocked_tasks.traces)
        write_or_hold(writer, *trace);
    task_group_clear(&host->blocked_tasks);
}

/* `kern.log*` names the newest file first. */
static void check_file_order(struct trace_writer *writer, const struct call_trace *trace)
{
    struct log_host *host = trace->host;
    if (!trace->date.day)
        return;
    if (host->last_date.day && host->last_input != trace->at.input) {
        int64_t earlier = date_to_time(host->last_date, NO_TIME);
        if (date_to_time(trace->date, earlier) < earlier)
            notes_count(&writer->sink->notes, &out_of_order, 1, trace->at);
    }
    host->last_date = trace->date;
    host->last_input = trace->at.input;
}

void trace_writer_add(struct trace_writer *writer, struct call_trace *trace)
{
    const struct kernel_settings *settings = writer->settings;
    bool has_row = settings->list == LIST_LONG && !report_styles[trace->kind].is_on_request;
    if (trace->is_traceless && !has_row && trace->kind != REPORT_PANIC) {
        call_trace_destroy(trace);
        return;
    }
    writer->sink->records += !trace->is_traceless;
    if (counts_boots(settings))
        check_file_order(writer, trace);

    if (!is_of_blocked_task(trace) || !(settings->owners || settings->list == LIST_LONG)) {
        write_or_hold(writer, trace);
        return;
    }
    if (!task_group_takes(&trace->host->blocked_tasks, trace))
        trace_writer_end_group(writer, trace->host);
    array_push(&trace->host->blocked_tasks.traces, trace);
}

void trace_writer_finish(struct trace_writer *writer)
{
    array_for_each(trace, &writer->held)
        write_out(writer, *trace);
    writer->held.count = 0;
    selection_finish(&writer->selection);
    if (writer->settings->list)
        trace_table_begin(&writer->table);
    trace_table_release(&writer->table, END_OF_INPUT);
}
