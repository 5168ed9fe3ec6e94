#include "collapse/heap/parser.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct heap_settings settings = {
        .counts_objects = fuzz_flag(text, 0),
        .source_lines = fuzz_flag(text, 1),
        .search.root = "tests/cases/perfdata/symfs",
    };
    fuzz_bytes(&heap_format, &settings, text);
    return 0;
}
