#include "collapse/pprof/parser.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    struct pprof_settings settings = {
        .sample_index = fuzz_flag(bytes, 0) ? "0" : NULL,
        .source_lines = fuzz_flag(bytes, 1),
        .modules = fuzz_flag(bytes, 2),
    };
    fuzz_bytes(&pprof_format, &settings, bytes);
    return 0;
}
