#include "collapse/native/unwind/registers.h"

#include <linux/perf_event.h>
#include <sys/utsname.h>

/* perf's numbers, from asm/perf_regs.h, of which a machine has only its own. */
enum {
    X86_AX,
    X86_BX,
    X86_CX,
    X86_DX,
    X86_SI,
    X86_DI,
    X86_BP,
    X86_SP,
    X86_IP,
    X86_R8 = 16,
    ARM64_PC = 32,
};

static const uint8_t x86_64[] = {X86_AX,     X86_DX,     X86_CX,     X86_BX,     X86_SI,
                                 X86_DI,     X86_BP,     X86_SP,     X86_R8,     X86_R8 + 1,
                                 X86_R8 + 2, X86_R8 + 3, X86_R8 + 4, X86_R8 + 5, X86_R8 + 6,
                                 X86_R8 + 7, X86_IP};
static const uint8_t x86_32[] = {X86_AX, X86_CX, X86_DX, X86_BX, X86_SP,
                                 X86_BP, X86_SI, X86_DI, X86_IP};

static const struct architecture architectures[] = {
    {"x86_64", PERF_SAMPLE_REGS_ABI_64, .word_size = 8, .sp = 7, .fp = 6, .return_address = 16,
     .count = COUNT_OF(x86_64), .recorded_pc = X86_IP, .recorded = x86_64},
    {"x86_64", PERF_SAMPLE_REGS_ABI_32, .word_size = 4, .sp = 4, .fp = 5, .return_address = 8,
     .count = COUNT_OF(x86_32), .recorded_pc = X86_IP, .recorded = x86_32},
    {"aarch64", PERF_SAMPLE_REGS_ABI_64, .word_size = 8, .has_link_register = true, .sp = 31,
     .fp = 29, .return_address = 30, .count = 32, .recorded_pc = ARM64_PC},
};

static const struct architecture *find_architecture(struct str machine, uint64_t abi)
{
    static struct utsname system;
    if (!machine.len && (system.machine[0] || uname(&system) == 0))
        machine = str_from(system.machine);
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (architectures[i].abi == abi && str_equal(machine, str_from(architectures[i].name)))
            return &architectures[i];
    }
    return NULL;
}

bool registers_read(struct registers *registers, struct str machine, const struct user_state *user)
{
    const struct architecture *architecture = find_architecture(machine, user->abi);
    if (!architecture)
        return false;

    uint64_t recorded[64] = {0};
    size_t index = 0;
    for (uint64_t mask = user->register_mask; mask; mask &= mask - 1)
        recorded[__builtin_ctzll(mask)] = word_at(user->registers, index++);

    *registers = (struct registers){architecture, .pc = recorded[architecture->recorded_pc]};
    for (unsigned i = 0; i < architecture->count; i++)
        registers->values[i] = recorded[architecture->recorded ? architecture->recorded[i] : i];
    return true;
}
