/* The decoder runs in a child process, so this tests what the stages make of all that it sends. */
#include "collapse/ftrace/formats.h"
#include "tests/fuzz/support.h"

static void fuzz_stage(const struct format *format, const void *settings, struct str bytes)
{
    struct sink sink;
    sink_init(&sink);
    sink.tree.keeps_times = fuzz_flag(bytes, 0);
    struct buffer damage = {0};
    format_parse_bytes(format, settings, &sink, bytes, &damage);
    if (!sink.failure.status)
        fuzz_check_tree(&sink.tree);
    buffer_deinit(&damage);
    sink_deinit(&sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    struct tracecmd_settings stacks = {
        .process_name = fuzz_flag(bytes, 1),
        .user_stack = fuzz_flag(bytes, 2),
        .latency = fuzz_flag(bytes, 3) && fuzz_flag(bytes, 4),
        .waiting.off_cpu = fuzz_flag(bytes, 3) && !fuzz_flag(bytes, 4),
        .page_type = !fuzz_flag(bytes, 3) && fuzz_flag(bytes, 4),
    };
    fuzz_stage(&ftrace_format, &stacks, bytes);
    fuzz_stage(&funcgraph_format, &(struct ftracelat_settings){.cpu = true}, bytes);
    return 0;
}
