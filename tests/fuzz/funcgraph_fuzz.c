#include "collapse/ftrace/formats.h"
#include "collapse/ftrace/latency/tables.h"
#include "tests/fuzz/support.h"

static weight_t fold(const struct ftracelat_settings *settings, bool keeps_times, struct str text)
{
    struct sink sink;
    sink_init(&sink);
    sink.tree.keeps_times = keeps_times;
    format_parse_text(&funcgraph_format, settings, &sink, text);

    weight_t *totals = tree_totals(&sink.tree, COLUMN_SELF);
    weight_t total = sink.failure.status ? WEIGHT_OVERFLOW : totals[TREE_ROOT];
    for (node_id node = 1; node < tree_size(&sink.tree); node++)
        fuzz_require(!totals[node] || !str_contains(tree_text(&sink.tree, node), STR(";")),
                     "no time stays in limbo");
    if (!sink.failure.status)
        fuzz_check_tree(&sink.tree);
    if (settings->tables) {
        struct buffer printed = {0};
        tables_print(&printed, settings->tables, &sink);
        buffer_deinit(&printed);
        tables_deinit(settings->tables);
    }
    free(totals);
    sink_deinit(&sink);
    return total;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct latency_tables tables = {.orders = fuzz_flag(text, 6) ? 1U << STATS_BY_AVERAGE : 0,
                                    .slowest_count = fuzz_flag(text, 7) ? 2 : 0};
    struct ftracelat_settings settings = {
        .process_name = fuzz_flag(text, 0),
        .no_pid = fuzz_flag(text, 1),
        .cpu = fuzz_flag(text, 2),
        .by_file = fuzz_flag(text, 3),
        .timeline = fuzz_flag(text, 4),
        .min_latency = fuzz_flag(text, 5) ? 5000 : 0,
        .tables = tables.orders || tables.slowest_count ? &tables : NULL,
        .no_irq = fuzz_flag(text, 8),
    };
    weight_t total = fold(&settings, fuzz_flag(text, 9), text);
    weight_t plain = fold(&(struct ftracelat_settings){.no_irq = settings.no_irq}, false, text);
    if (!weight_overflowed(total))
        fuzz_require(settings.min_latency ? total <= plain : total == plain,
                     "only --min_latency changes the total");
    return 0;
}
