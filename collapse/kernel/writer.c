#include "collapse/kernel/writer.h"

static const struct note_kind out_of_order = {
    "host", "with boots numbered as they came down the pipe, and not by their dates",
    "name the files as operands"};

static const struct note_kind traceless_panic = {"kernel panic",
                                                 "left out for having no call trace of its own",
                                                 "collapse-kernel --list=long shows the reason"};

void trace_writer_init(struct trace_writer *writer, const struct kernel_settings *settings,
                       struct sink *sink)
{
    bool counts_boots = settings->list == LIST_LONG || settings->boot.is_given;
    *writer = (struct trace_writer){
        .settings = settings,
        .sink = sink,
        .counts_boots = counts_boots,
        .needs_dates = counts_boots || sink_keeps_times(sink) || settings->range.since.kind ||
                       settings->range.until.kind,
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
static void note_panic(struct trace_writer *writer, const struct call_trace *panic,
                       bool follows_oops)
{
    if (writer->settings->list || !follows_oops)
        notes_count(&writer->sink->notes, &traceless_panic, 1, panic->at);
}

static void write_out(struct trace_writer *writer, struct call_trace *trace)
{
    bool follows_oops = trace->host->oops_boot == trace->boot;
    if (trace->period)
        trace->boot = trace->host->history.periods.items[trace->period - 1].boot;
    if (selection_keeps(&writer->selection, trace)) {
        if (trace->is_traceless && writer->settings->list != LIST_LONG)
            note_panic(writer, trace, follows_oops);
        else if (writer->settings->list)
            trace_table_add(&writer->table, trace);
        else
            folder_add(&writer->folder, trace);
    }
    call_trace_destroy(trace);
}

static void write_or_hold(struct trace_writer *writer, struct call_trace *trace)
{
    if (writer->counts_boots && !writer->is_live)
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

struct log_date trace_writer_read_date(struct trace_writer *writer, const struct log_host *host,
                                       const struct log_line *line)
{
    uint64_t origin = (uint64_t)writer->sink->at.input << 32 | host->name;
    return year_guess_add(&writer->years, date_reader_read(&writer->dates, line->date), origin);
}

void trace_writer_number_boots(struct trace_writer *writer, struct log_host *host)
{
    if (history_number_boots(&host->history, &writer->years, writer->sink, host->boot) &&
        writer->is_live)
        notes_count(&writer->sink->notes, &out_of_order, 1, writer->sink->at);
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
    folder_finish(&writer->folder, &writer->years);
    writer->held.count = 0;
    selection_finish(&writer->selection);
    if (writer->settings->list)
        trace_table_begin(&writer->table);
    trace_table_release(&writer->table, END_OF_INPUT);
}
