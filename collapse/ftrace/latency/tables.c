#include "collapse/ftrace/latency/tables.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/view/utf8.h"

#define TIME_WIDTH 13
#define STAMP_WIDTH 16

/* A longer name does not widen the column, and shifts only its own row. */
#define MAX_NAME_WIDTH 48

static const char *const order_titles[STATS_ORDERS] = {"count", "total time", "self time",
                                                       "average time", "maximum time"};

void tables_deinit(struct latency_tables *tables)
{
    array_for_each(table, &tables->files)
        array_deinit(&table->rows);
    array_deinit(&tables->files);
    array_deinit(&tables->times);
    array_deinit(&tables->slowest);
}

void call_times_add(struct call_times *into, const struct call_times *from)
{
    if (!into->calls) {
        *into = *from;
        return;
    }
    into->calls += from->calls;
    into->self = ns_add(into->self, from->self);
    into->sum = ns_add(into->sum, from->sum);
    into->total = ns_add(into->total, from->total);
    if (from->minimum < into->minimum)
        into->minimum = from->minimum;
    if (from->maximum > into->maximum ||
        (from->maximum == into->maximum && from->maximum_at.value < into->maximum_at.value)) {
        into->maximum = from->maximum;
        into->maximum_at = from->maximum_at;
    }
}

void tables_add_times(struct latency_tables *tables, name_id function,
                      const struct call_times *times)
{
    array_extend(&tables->times, (size_t)function + 1);
    call_times_add(&tables->times.items[function], times);
}

static int slowest_first(const void *left, const void *right)
{
    const struct slow_call *a = left;
    const struct slow_call *b = right;
    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns) : location_compare(a->at, b->at);
}

static void keep_slowest(struct latency_tables *tables)
{
    array_sort(&tables->slowest, slowest_first);
    if (tables->slowest.count > tables->slowest_count)
        tables->slowest.count = (size_t)tables->slowest_count;
}

void tables_add_call(struct latency_tables *tables, const struct slow_call *call)
{
    array_push(&tables->slowest, *call);
    if (tables->slowest.count / 2 > tables->slowest_count)
        keep_slowest(tables);
}

void tables_end_file(struct latency_tables *tables, struct sink *sink)
{
    struct file_table table = {.file = sink->at.file};
    for (name_id function = 0; function < tables->times.count; function++) {
        const struct call_times *times = &tables->times.items[function];
        if (times->sum == UINT64_MAX)
            sink_fail(sink, STATUS_FAILED, WEIGHT_OVERFLOW_MESSAGE);
        if (times->calls)
            array_push(&table.rows, {sink_text(sink, function), *times});
    }
    array_push(&tables->files, table);
    tables->times.count = 0;
}

static int widen(int width, struct str name)
{
    size_t columns = utf8_columns(name);
    return columns <= MAX_NAME_WIDTH && (int)columns > width ? (int)columns : width;
}

static void print_name(struct buffer *out, struct str name, int width)
{
    buffer_add_cell(out, name);
    for (size_t filled = utf8_columns(name); filled < (size_t)width; filled++)
        buffer_add_byte(out, ' ');
}

/* In microseconds with every digit, as the trace has it. */
static void print_time(struct buffer *out, uint64_t ns)
{
    buffer_printf(out, " %*" PRIu64 ".%03" PRIu64, TIME_WIDTH - 4, ns / 1000, ns % 1000);
}

/* In the form and with the digits that the trace has, so that it can be searched for there. */
static void print_stamp(struct buffer *out, const struct trace_stamp *stamp)
{
    char text[32] = "-";
    if (stamp->kind == STAMP_SECONDS) {
        int len = snprintf(text, sizeof text, "%" PRIu64 ".%09" PRIu64,
                           stamp->value / NS_PER_SECOND, stamp->value % NS_PER_SECOND);
        text[len - 9 + stamp->decimals] = '\0';
    } else if (stamp->kind == STAMP_RELATIVE) {
        snprintf(text, sizeof text, "%" PRIu64 "us", stamp->value / 1000);
    } else if (stamp->kind == STAMP_COUNTER) {
        snprintf(text, sizeof text, "%" PRIu64, stamp->value);
    }
    buffer_printf(out, " %*s", STAMP_WIDTH, text);
}

static uint64_t average(const struct call_times *times)
{
    return times->sum / times->calls;
}

static int largest_first(const void *left, const void *right)
{
    const struct function_row *a = left;
    const struct function_row *b = right;
    return a->key != b->key ? (a->key < b->key) - (a->key > b->key)
                            : str_compare(a->function, b->function);
}

static void print_function(struct buffer *out, const struct function_row *row, int width)
{
    const struct call_times *times = &row->times;
    print_name(out, row->function, width);
    buffer_printf(out, " %9" PRIu64, times->calls);
    print_time(out, times->total);
    print_time(out, times->self);
    print_time(out, average(times));
    print_time(out, times->minimum);
    print_time(out, times->maximum);
    print_stamp(out, &times->maximum_at);
    buffer_add_byte(out, '\n');
}

static void print_stats(struct buffer *out, struct file_table *table, enum stats_order order)
{
    int width = (int)strlen("function");
    array_for_each(row, &table->rows) {
        const struct call_times *times = &row->times;
        uint64_t keys[] = {times->calls, times->total, times->self, average(times), times->maximum};
        row->key = keys[order];
        width = widen(width, row->function);
    }
    array_sort(&table->rows, largest_first);

    buffer_add_cell(out, str_from(table->file));
    buffer_printf(out, ": functions by %s\n%-*s %9s", order_titles[order], width, "function",
                  "calls");
    static const char *const headings[] = {"total_us", "self_us", "avg_us", "min_us", "max_us"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buffer_printf(out, " %*s", TIME_WIDTH, headings[i]);
    buffer_printf(out, " %*s\n", STAMP_WIDTH, "max_at");
    array_for_each(row, &table->rows)
        print_function(out, row, width);
}

static void print_slowest(struct buffer *out, const struct latency_tables *tables,
                          const struct sink *sink)
{
    int width = (int)strlen("function");
    int task_width = (int)strlen("task");
    array_for_each(call, &tables->slowest) {
        width = widen(width, sink_text(sink, call->function));
        task_width = widen(task_width, sink_text(sink, call->task));
    }

    buffer_printf(out, "%-*s %*s  %-*s %4s %*s  line\n", width, "function", TIME_WIDTH,
                  "duration_us", task_width, "task", "cpu", STAMP_WIDTH, "timestamp");
    array_for_each(call, &tables->slowest) {
        print_name(out, sink_text(sink, call->function), width);
        print_time(out, call->ns);
        buffer_add(out, STR("  "));
        print_name(out, sink_text(sink, call->task), task_width);
        if (call->cpu == NO_CPU)
            buffer_printf(out, " %4s", "-");
        else
            buffer_printf(out, " %4" PRIu32, call->cpu);
        print_stamp(out, &call->stamp);
        buffer_add(out, STR("  "));
        location_print(out, call->at);
        buffer_add_byte(out, '\n');
    }
}

void tables_print(struct buffer *out, struct latency_tables *tables, const struct sink *sink)
{
    for (enum stats_order order = 0; order < STATS_ORDERS; order++) {
        if (!(tables->orders & 1U << order))
            continue;
        array_for_each(table, &tables->files) {
            buffer_add(out, out->len ? STR("\n") : STR(""));
            print_stats(out, table, order);
        }
    }
    if (tables->slowest_count) {
        keep_slowest(tables);
        buffer_add(out, out->len ? STR("\n") : STR(""));
        print_slowest(out, tables, sink);
    }
}
