
#include "collapse/perf/file/parser.h"
#include "tests/fuzz/support.h"

/* With the stored binaries, made-up registers and stacks reach the unwinder. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    const char *skip_after[] = {"checkout"};
    struct perfdata_settings settings = {
        .sample = {.tid = fuzz_flag(bytes, 0),
                   .addresses = fuzz_flag(bytes, 1),
                   .source_lines = fuzz_flag(bytes, 2),
                   .inlines = fuzz_flag(bytes, 3),
                   .timeline = fuzz_flag(bytes, 4),
                   .skip_after = {skip_after, fuzz_flag(bytes, 5)}},
        .search.root = "tests/cases/perfdata/symfs",
    };
    struct sink sink;
    sink_init(&sink);
    sink.at.file = "input";

    struct buffer damage = {0};
    format_parse_bytes(&perfdata_format, &settings, &sink, bytes, &damage);
    if (!sink.failure.status)
        fuzz_check_tree(&sink.tree);

    buffer_deinit(&damage);
    sink_deinit(&sink);
    return 0;
}
