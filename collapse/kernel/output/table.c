#include "collapse/kernel/output/table.h"

#include <inttypes.h>

#define COLUMNS "file\tline\tkind\thost\trelease\tcpu\tcomm\tpid\tfunctions"
#define LONG_COLUMNS "\ttime\tuptime\tboot\theader\towner"

void trace_table_deinit(struct trace_table *table)
{
    array_for_each(row, &table->rows)
        buffer_deinit(&row->text);
    array_deinit(&table->rows);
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

static void add_functions(struct buffer *row, const struct sink *sink,
                          const struct call_trace *trace)
{
    struct buffer functions = {0};
    for (size_t i = trace->frames.count; i-- > 0;) {
        if (trace->frames.items[i].grade != GRADE_RELIABLE)
            continue;
        if (functions.len)
            buffer_add_byte(&functions, ';');
        buffer_add(&functions, sink_text(sink, trace->frames.items[i].function));
    }
    add_cell(row, buffer_str(&functions));
    buffer_deinit(&functions);
}

static void add_owner(struct buffer *row, const struct call_trace *owner)
{
    struct buffer task = {0};
    if (owner)
        buffer_printf(&task, "%s(%" PRIu64 ")", owner->comm, owner->pid);
    add_cell(row, buffer_str(&task));
    buffer_deinit(&task);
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
    add_owner(row, trace->owner);
}

void trace_table_add(struct trace_table *table, const struct call_trace *trace)
{
    struct buffer row = {0};
    add_cell(&row, str_from(trace->at.file));
    add_number_cell(&row, trace->at.line);
    add_cell(&row, str_from(report_styles[trace->kind].name));
    add_cell(&row, text_or_empty(table->sink, trace->host->name));
    add_cell(&row, text_or_empty(table->sink, trace->release));
    add_number_cell(&row, trace->cpu);
    add_cell(&row, str_from(trace->comm));
    add_number_cell(&row, trace->pid);
    add_functions(&row, table->sink, trace);
    if (table->settings->list == LIST_LONG)
        add_long_cells(&row, trace);
    row.data[row.len - 1] = '\n';
    array_push(&table->rows, {trace->at, row});
}

static int by_location(const void *left, const void *right)
{
    const struct trace_row *a = left;
    const struct trace_row *b = right;
    int order = location_compare(a->at, b->at);
    return order ? order : str_compare(buffer_str(&a->text), buffer_str(&b->text));
}

void trace_table_release(struct trace_table *table, struct location end, bool is_last_call)
{
    struct buffer *out = table->settings->table;
    array_sort(&table->rows, by_location);
    bool has_rows = table->rows.count && location_compare(table->rows.items[0].at, end) < 0;
    if (!table->has_begun && (has_rows || is_last_call)) {
        buffer_printf(out, "%s%s\n", COLUMNS,
                      table->settings->list == LIST_LONG ? LONG_COLUMNS : "");
        table->has_begun = true;
    }

    size_t kept = 0;
    array_for_each(row, &table->rows) {
        if (location_compare(row->at, end) >= 0) {
            table->rows.items[kept++] = *row;
        } else {
            buffer_add(out, buffer_str(&row->text));
            buffer_deinit(&row->text);
        }
    }
    table->rows.count = kept;
}
