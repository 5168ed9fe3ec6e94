#include "collapse/kernel/parser.h"
#include "tests/fuzz/support.h"

static size_t count_bytes(struct str text, char byte)
{
    size_t count = 0;
    for (size_t at = 0; at < text.len; at++)
        count += text.data[at] == byte;
    return count;
}

/* The long table also has rows for the faults with no trace. */
static void check_table(const struct sink *sink, struct str table, enum list_style style)
{
    size_t lines = count_bytes(table, '\n');
    fuzz_require(style == LIST_LONG ? lines > sink->records : lines == sink->records + 1,
                 "each trace has a row");
    fuzz_require(count_bytes(table, '\t') == lines * (style == LIST_LONG ? 13 : 8),
                 "a row has a cell for each column");
}

static void check_weight(const struct sink *sink)
{
    weight_t *totals = tree_totals(&sink->tree, COLUMN_SELF);
    fuzz_require(totals[TREE_ROOT] == weight_of(sink->records), "each trace weighs 1");
    free(totals);
}

/* Returns whether some traces may be left out, or weigh other than 1. */
static bool choose_traces(struct kernel_settings *settings, struct str text)
{
    if (fuzz_flag(text, 10))
        return false;
    settings->bytes = fuzz_flag(text, 11);
    settings->all_calltrace = fuzz_flag(text, 12);
    settings->boot = (struct boot_choice){fuzz_flag(text, 13), 0};
    if (fuzz_flag(text, 14))
        settings->range.since = (struct time_bound){BOUND_DATE, .date = {.month = 3, .day = 1}};
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct buffer table = {0};
    struct kernel_settings settings = {
        .table = &table,
        .all_calltrace = true,
        .list = !fuzz_flag(text, 0)  ? LIST_NONE
                : fuzz_flag(text, 7) ? LIST_LONG
                                     : LIST_SHORT,
        .host = fuzz_flag(text, 1),
        .no_process_name = fuzz_flag(text, 2),
        .no_pid = fuzz_flag(text, 3),
        .block_seconds = fuzz_flag(text, 4),
        .no_offset = fuzz_flag(text, 5),
        .module = fuzz_flag(text, 6),
        .owners = fuzz_flag(text, 8),
    };
    bool is_selective = choose_traces(&settings, text);
    struct sink sink;
    sink_init(&sink);
    sink.tree.keeps_times = fuzz_flag(text, 9);
    format_parse_text(&kernel_format, &settings, &sink, text);
    if (!sink.failure.status && !is_selective) {
        if (settings.list)
            check_table(&sink, buffer_str(&table), settings.list);
        else
            check_weight(&sink);
    }
    if (!sink.failure.status && !settings.bytes)
        fuzz_check_tree(&sink.tree);
    buffer_deinit(&table);
    sink_deinit(&sink);
    return 0;
}
