#include "collapse/ftrace/formats.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct tracecmd_settings settings = {
        .page_order = fuzz_flag(text, 0) && fuzz_flag(text, 1),
        .page_type = fuzz_flag(text, 0) && fuzz_flag(text, 2),
        .process_name = fuzz_flag(text, 3),
        .no_pid = fuzz_flag(text, 4),
        .event_name = fuzz_flag(text, 5),
        .user_stack = fuzz_flag(text, 6),
        .offset = fuzz_flag(text, 7),
        .leaf = fuzz_flag(text, 8) ? "leaf" : NULL,
        .weight_field = fuzz_flag(text, 9) && fuzz_flag(text, 10) ? "bytes_alloc" : NULL,
        .event_filter = fuzz_flag(text, 9) && fuzz_flag(text, 11) ? "kmem:kmalloc" : NULL,
        .waiting = {.off_cpu = str_contains(text, STR("sched_switch")),
                    .wakers = fuzz_flag(text, 0)},
    };
    if (str_contains(text, STR("contention_")) || str_contains(text, STR("block_rq_")) ||
        (str_contains(text, STR("sys_")) && fuzz_flag(text, 12) && fuzz_flag(text, 13)))
        settings = (struct tracecmd_settings){.latency = true, .user_stack = settings.user_stack};
    fuzz_format(&ftrace_format, &settings, text);
    return 0;
}
