#include "collapse/json/parser.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct json_settings settings = {
        .prefers_events = fuzz_flag(text, 0),
        .process_name = fuzz_flag(text, 1),
        .source_lines = fuzz_flag(text, 2),
    };
    fuzz_bytes(&json_format, &settings, text);
    return 0;
}
