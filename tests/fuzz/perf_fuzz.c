#include "collapse/perf/text/parser.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    const char *skip_after[] = {"main"};
    struct perf_settings settings = {
        .sample = {.tid = fuzz_flag(text, 0),
                   .marks_kernel = fuzz_flag(text, 1),
                   .marks_jit = fuzz_flag(text, 2),
                   .addresses = fuzz_flag(text, 3),
                   .source_lines = fuzz_flag(text, 4),
                   .modules = fuzz_flag(text, 8),
                   .timeline = fuzz_flag(text, 5),
                   .event_filter = fuzz_flag(text, 6) ? "cycles" : NULL,
                   .skip_after = {skip_after, fuzz_flag(text, 7)}},
    };
    fuzz_format(&perf_format, &settings, text);
    fuzz_require(!size || perf_format.parallel->find_cut(text) < size,
                 "a cut lies within the text");
    return 0;
}
