/* The decoder runs in a child process, so this tests what the stages make of all that it sends. */
#include "collapse/ftrace/formats.h"
#include "tests/fuzz/support.h"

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
    fuzz_bytes(&ftrace_format, &stacks, bytes);
    fuzz_bytes(&funcgraph_format, &(struct ftracelat_settings){.cpu = true}, bytes);
    return 0;
}
