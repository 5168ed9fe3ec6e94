#include "collapse/heap/dump.h"

#include <math.h>

#include "collapse/native/machine.h"

/* A dump does not say which process it is of. No process has this id. */
#define NO_PID INT32_MAX

/* mov $SYS_rt_sigreturn, %rax; syscall */
#define X86_SIGRETURN "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"
#define X86_CALL 0xe8

struct dumped_stack {
    size_t first; /* the index of its innermost address */
    size_t depth;
    weight_t weight;
};

struct heap_dump {
    struct heap_stacks *stacks;
    double period;    /* the mean number of bytes between samples; 0 if every block is recorded */
    bool lacks_count; /* the last stack's counts are still to come */
    bool has_maps;
    ARRAY(struct dumped_stack) dumped;
    ARRAY(uint64_t) addresses; /* of all stacks, end to end */
    struct recorded_system system;
    struct machine machine;
    struct names unnamed; /* the mapped files that are missing, or may be others */
};

struct heap_dump *heap_dump_create(struct heap_stacks *stacks, double period, int64_t written_at)
{
    struct heap_dump *dump = memory_new(1, sizeof *dump);
    *dump = (struct heap_dump){stacks, period, .system.written_at = written_at};
    machine_init(&dump->machine, &stacks->settings->search, &dump->system);
    return dump;
}

void heap_dump_add_stack(struct heap_dump *dump, struct str addresses)
{
    size_t first = dump->addresses.count;
    for (struct str word; (word = str_take_word(&addresses)).len;) {
        str_eat_prefix(&word, STR("0x"));
        array_push(&dump->addresses, str_take_hex(&word, ' '));
    }
    array_push(&dump->dumped, {first, dump->addresses.count - first});
    dump->lacks_count = true;
}

/* A block of s bytes is sampled with the probability 1 - exp(-s / period). */
void heap_dump_add_counts(struct heap_dump *dump, weight_t blocks, weight_t bytes)
{
    if (!dump->lacks_count)
        return;
    dump->lacks_count = false;
    struct sink *sink = dump->stacks->sink;
    sink->records++;
    weight_t weight = dump->stacks->settings->counts_objects ? blocks : bytes;
    if (dump->period > 0 && blocks && bytes) {
        double probability = -expm1(-(double)bytes / (double)blocks / dump->period);
        weight = (weight_t)fmin((double)weight / probability, (double)WEIGHT_OVERFLOW);
        sampling_add(&sink_account(sink)->sampling, weight, (double)weight / (double)blocks);
    }
    array_last(&dump->dumped).weight = weight;
}

void heap_dump_add_mapping(struct heap_dump *dump, struct str line)
{
    struct recorded_mapping mapping = {MAPPING_USER, NO_PID, NO_PID};
    recorded_mapping_parse(line, &mapping);
    machine_map(&dump->machine, &mapping);
    dump->has_maps = true;
}

static struct code_place locate(struct heap_dump *dump, uint64_t return_address)
{
    struct machine *machine = &dump->machine;
    const struct maps *maps = machine_maps(machine, machine_thread(machine, NO_PID, NO_PID));
    return machine_locate(machine, maps, return_address, true);
}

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
 * Tells from a stack that a binary is not the one that ran. A .heap file has no build ids, a pipe
 * or a copy loses its date, and a rebuilt program often gets its old inode. But a rebuild moves
 * code, so the stack's return addresses no longer fit the calls in the file.
 *
 * Three addresses need follow no call: the one that ends a signal handler, the one that the signal
 * interrupted, and the outermost caller's, which may be the start of a coroutine.
 */
static void find_rebuilt_files(struct heap_dump *dump, const struct dumped_stack *stack)
{
    struct return_site callee = {0};
    for (size_t i = 0; i < stack->depth; i++) {
        struct return_site site = site_at(locate(dump, dump->addresses.items[stack->first + i]));
        bool is_exempt = i && (i + 1 == stack->depth || may_end_signal(callee) ||
                               (site.file && may_end_signal(site)));
        if ((!is_exempt && !follows_call(site)) ||
            calls_another(&dump->machine.modules, site, callee))
            names_intern(&dump->unnamed, module_label(site.at.module));
        callee = site;
    }
}

/* The frames at a return address: the functions that are inlined there, and then their host. */
static name_list name_address(struct heap_dump *dump, uint64_t address)
{
    struct code_place at = locate(dump, address);
    struct str module = at.module ? module_label(at.module) : STR("");
    if (at.module && at.module->problem)
        names_intern(&dump->unnamed, module);
    if (names_find(&dump->unnamed, module) != NO_NAME)
        at.symbol = NO_SYMBOL;
    source_frame_list sources = {0};
    if (at.symbol)
        module_source(at.module, at.place, dump->stacks->settings->source_lines, &sources);
    array_extend(&sources, 1); /* with no debug information, the symbol is the one frame */

    name_list names = {0};
    struct buffer function = {0};
    struct buffer line = {0};
    for (size_t i = sources.count; i-- > 0;) {
        const struct source_frame *source = &sources.items[i];
        function.len = line.len = 0;
        if (source->function)
            symbol_print(&(struct symbol){.name = source->function, .may_be_mangled = true},
                         &function);
        else if (at.module && at.symbol)
            symbol_print(symbol_at(at.module->symbols, at.symbol), &function);
        if (source->file)
            buffer_add_u64(&line, source->line);
        struct frame frame = {buffer_str(&function), str_from(source->file ? source->file : ""),
                              buffer_str(&line), module};
        array_push(&names, heap_name(dump->stacks, frame));
    }
    buffer_deinit(&function);
    buffer_deinit(&line);
    array_deinit(&sources);
    return names;
}

static void fold(struct heap_dump *dump)
{
    struct sink *sink = dump->stacks->sink;
    MEMO(name_list) known = {0}; /* by address */
    struct frame_list stack = {0};
    weight_t fraction = 0; /* carried on, so that weights are whole and the total stays jeprof's */
    array_for_each(dumped, &dump->dumped) {
        frame_list_clear(&stack);
        for (size_t i = 0; dumped->weight && i < dumped->depth; i++) {
            uint64_t address = dump->addresses.items[dumped->first + i];
            bool is_new;
            name_list *names = memo_get(&known, KEY_OF(address), &is_new);
            if (is_new)
                *names = name_address(dump, address);
            array_for_each(name, names)
                frame_list_push(&stack, sink, *name);
        }
        weight_t weight = dumped->weight + fraction;
        fraction = weight % WEIGHT_ONE;
        sink_add_sample(sink, &(struct sample){heap_push(dump->stacks, EMPTY_STACK, &stack),
                                               weight - fraction});
    }
    array_for_each(names, &known.values)
        array_deinit(names);
    memo_deinit(&known);
    frame_list_deinit(&stack);
}

void heap_dump_finish(struct heap_dump *dump)
{
    if (!dump)
        return;
    struct sink *sink = dump->stacks->sink;
    array_for_each(stack, &dump->dumped) {
        if (!dump->stacks->settings->search.root)
            find_rebuilt_files(dump, stack);
    }
    fold(dump);
    if (dump->dumped.count && !dump->has_maps)
        notes_remark(&sink->notes,
                     "%s ends before its MAPPED_LIBRARIES, so its frames have no names; fetch it "
                     "again",
                     sink->at.file);
    if (names_count(&dump->unnamed))
        notes_remark(&sink->notes,
                     "%s%s is missing, or may not be the file that was mapped, so its frames have "
                     "no names; copy the mapped files to their whole paths under a folder and give "
                     "--symfs=DIR, or take this machine's on trust with --symfs=/",
                     names_text(&dump->unnamed, 0).data,
                     names_count(&dump->unnamed) > 1 ? ", among others," : "");
    names_deinit(&dump->unnamed);
    machine_deinit(&dump->machine);
    recorded_system_deinit(&dump->system);
    array_deinit(&dump->dumped);
    array_deinit(&dump->addresses);
    free(dump);
}
