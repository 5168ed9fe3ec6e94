#include "collapse/heap/rebuilt.h"

/* mov $SYS_rt_sigreturn, %rax; syscall */
#define X86_SIGRETURN "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"
#define X86_CALL 0xe8

/* A return address in a mapped file. */
struct return_site {
    struct code_place at;
    const uint8_t *file; /* NULL if there is no file, or the address is not in it */
    size_t size;
    uint64_t offset;
    unsigned architecture;
};

static struct return_site site_at(struct code_place at)
{
    struct return_site site = {at, .offset = at.place + at.is_moved_back};
    Elf *elf = at.module ? at.module->binary.image : NULL;
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return site;
    const char *file = elf_rawfile(elf, &site.size);
    site.architecture = header.e_machine;
    if (site.offset >= sizeof header && site.offset <= site.size)
        site.file = (const uint8_t *)file;
    return site;
}

/* The code of other architectures than x86-64 and arm64 is taken on trust. */
static bool follows_call(struct return_site site)
{
    if (site.architecture != EM_X86_64 && site.architecture != EM_AARCH64)
        return true;
    if (!site.file)
        return false;
    const uint8_t *end = site.file + site.offset;
    if (site.architecture == EM_AARCH64)
        return (end[-1] & 0xfc) == 0x94 || (end[-1] & 0xfe) == 0xd6; /* bl, blr */
    for (int length = 2; length <= 7; length++) {
        if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10) /* call *operand */
            return true;
    }
    return end[-5] == X86_CALL;
}

/* On arm64 a signal returns through the vDSO, which is no file. */
static bool may_end_signal(struct return_site site)
{
    struct str file = {(const char *)site.file, site.size};
    return !site.file || str_starts_with(str_skip(file, site.offset), STR(X86_SIGRETURN));
}

/* Where a call or a jump of x86-64 leads that ends at this offset with a distance of 4 bytes. */
static uint64_t far_target(const uint8_t *file, uint64_t end)
{
    int32_t distance;
    memcpy(&distance, file + end - sizeof distance, sizeof distance);
    return end + (uint64_t)distance;
}

/* Whether a function of x86-64 may end in a tail call. Any byte may start an instruction. */
static bool may_jump_out(struct return_site site, uint64_t start, uint64_t size)
{
    for (uint64_t i = start; i - start < size && i + 5 <= site.size; i++) {
        const uint8_t *code = site.file + i;
        uint64_t target = start;
        if (code[0] == 0xff && (code[1] & 0x38) == 0x20) /* jmp *operand */
            return true;
        if (code[0] == 0xeb || (code[0] & 0xf0) == 0x70) /* jmp or jcc, short */
            target = i + 2 + (uint64_t)(int8_t)code[1];
        else if (code[0] == 0xe9 || (i && code[-1] == 0x0f && (code[0] & 0xf0) == 0x80))
            target = far_target(site.file, i + 5);
        if (target - start >= size && target < site.size)
            return true;
    }
    return false;
}

/* Whether the caller's call is direct, and cannot have led to the callee's function. */
static bool calls_another(struct modules *modules, struct return_site caller,
                          struct return_site callee)
{
    struct module *module = caller.at.module;
    if (!module || module != callee.at.module || caller.architecture != EM_X86_64 || !caller.file ||
        !callee.at.symbol || caller.file[caller.offset - 5] != X86_CALL)
        return false;
    uint64_t target = far_target(caller.file, caller.offset);
    uint32_t number = module_symbol(modules, module, target);
    uint64_t address;
    if (!number || number == callee.at.symbol || !module_address(module, target, &address))
        return false;
    const struct symbol *called = symbol_at(module->symbols, number);
    return called->start == address && !called->is_unsized &&
           !may_jump_out(caller, target, called->end - called->start);
}

/*
 * Three addresses need follow no call: the one that ends a signal handler, the one that the signal
 * interrupted, and the outermost caller's, which may be the start of a coroutine.
 */
void find_rebuilt_files(struct machine *machine, const struct maps *maps, const uint64_t *addresses,
                        size_t depth, struct names *rebuilt)
{
    struct return_site callee = {0};
    for (size_t i = 0; i < depth; i++) {
        struct return_site site = site_at(machine_locate(machine, maps, addresses[i], true));
        bool is_exempt =
            i && (i + 1 == depth || may_end_signal(callee) || (site.file && may_end_signal(site)));
        if ((!is_exempt && !follows_call(site)) || calls_another(&machine->modules, site, callee))
            names_intern(rebuilt, module_label(site.at.module));
        callee = site;
    }
}
