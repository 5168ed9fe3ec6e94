/*
 * The walk from frame to frame. Each step takes the rule of an unwind table (rules.h) or, in code
 * that has none, the frame pointer. Where the copy of the stack ends, the walk goes on along the
 * kernel's own chain, for as long as the tables say that the code keeps frame pointers.
 */
#include "collapse/native/machine.h"
#include "collapse/native/unwind/expression.h"
#include "collapse/native/unwind/prologue.h"

/* A copied stack holds no more frames than this, so a longer chain is a loop. */
#define MAX_FRAMES 8192

/* The default of kernel.perf_event_max_stack. A chain of this length may have been cut. */
#define MAX_KERNEL_CHAIN 127

/* A program's first function makes its call within this many bytes of the entry point. */
#define MAX_ENTRY_SIZE 64

/* A call may have so many bytes of arguments on the stack, below the locals of its frame. */
#define MAX_PUSHED_ARGUMENTS 64

#define X86_PUSH_BP 0x55

/* The state of one sample's walk from its innermost frame outwards. */
struct stack_walk {
    struct machine *machine;
    const struct maps *maps;
    struct registers *registers;
    struct stack_copy stack;
    bool is_interrupted; /* the pc is no return address */

    /* Where the last frame lies. The next one most likely has the same mapping. */
    const struct mapping *mapping;
    struct module *module;
    uint64_t place;

    bool lacks_frame_pointer; /* it was not recorded, and no frame has restored it yet */
    struct rule guess;
    uint64_t frame_pointer; /* of the last frame, or 0 if its function keeps none */
};

/*
 * arm64 signs a return address in the bits that addresses do not use. A recording does not say how
 * many those are, but a kernel has only these choices.
 */
static uint64_t strip_signature(const struct maps *maps, uint64_t address)
{
    static const unsigned address_bits[] = {52, 48, 47, 42, 39, 36};
    for (size_t i = 0; i < COUNT_OF(address_bits); i++) {
        uint64_t stripped = address & ((UINT64_C(1) << address_bits[i]) - 1);
        if (maps_find(maps, stripped))
            return stripped;
    }
    return address;
}

static inline uint64_t evaluate(struct stack_walk *walk, const struct assignment *assignment)
{
    const struct registers *registers = walk->registers;
    uint64_t value = assignment->operations
                         ? expression_evaluate(assignment->operations, assignment->operation_count,
                                               registers, &walk->stack)
                         : registers->values[assignment->base] + (uint64_t)assignment->offset;
    if (!assignment->reads_memory)
        return value;

    /* In an epilogue, the tables still place a register that has been popped below the stack. */
    if (walk->is_interrupted && value < walk->stack.start &&
        assignment->target != registers->architecture->return_address)
        return registers->values[assignment->target];
    return stack_copy_read(&walk->stack, value);
}

/* Makes the registers the caller's. False if there is none. */
static bool apply(struct stack_walk *walk, const struct rule *rule)
{
    struct registers *registers = walk->registers;
    const struct architecture *architecture = registers->architecture;
    uint64_t *values = registers->values;
    uint64_t sp = values[architecture->sp];
    uint64_t pc = registers->pc;

    uint64_t results[MAX_REGISTERS];
    values[CFA] = evaluate(walk, &rule->cfa);
    for (uint32_t i = 0; i < rule->count; i++)
        results[i] = evaluate(walk, &rule->assignments[i]);
    values[architecture->sp] = values[CFA];
    for (uint32_t i = 0; i < rule->count; i++)
        values[rule->assignments[i].target] = results[i];

    registers->pc = values[rule->return_address];
    if (architecture->has_link_register)
        registers->pc = strip_signature(walk->maps, registers->pc);
    walk->is_interrupted = rule->is_signal_frame;
    return registers->pc > 1 && (registers->pc != pc || values[architecture->sp] != sp);
}

static bool is_code(const struct mapping *mapping)
{
    return mapping && mapping->module->kind != MODULE_MEMORY;
}

/* Moves the walk to the frame at an address. False if no code is mapped there. */
static bool enter(struct stack_walk *walk, uint64_t address)
{
    const struct mapping *mapping = walk->mapping;
    if (!mapping || address < mapping->start || address >= mapping->end)
        mapping = maps_find(walk->maps, address);
    if (!is_code(mapping))
        return false;
    walk->mapping = mapping;
    walk->module = modules_at(&walk->machine->modules, mapping, address, &walk->place);
    return true;
}

static const struct rule *find_rule(struct stack_walk *walk)
{
    return rules_find(&walk->machine->rules, walk->registers->architecture, walk->module,
                      walk->place);
}

/* The symbol of the last frame if that lies in a file, or NULL. */
static const struct symbol *find_function(struct stack_walk *walk)
{
    if (!walk->module->binary.image)
        return NULL;
    uint32_t number = module_symbol(&walk->machine->modules, walk->module, walk->place);
    return number ? symbol_at(walk->module->symbols, number) : NULL;
}

/* Whether an x86 function has made no frame, so that its return address is on top of the stack. */
static bool is_frameless(struct stack_walk *walk, uint64_t sp)
{
    const struct symbol *function = find_function(walk);
    uint64_t address;
    if (!function || !module_address(walk->module, walk->place, &address) ||
        !is_code(maps_find(walk->maps, stack_copy_read(&walk->stack, sp))))
        return false;
    struct str file = elf_bytes(walk->module->binary.image);
    struct str code = str_skip(file, walk->place - (address - function->start));
    str_eat_prefix(&code, STR("\xf3\x0f\x1e\xfa")); /* endbr64 */
    return address == function->start || str_first(code) != X86_PUSH_BP;
}

/* Before 3.14, CPython's trampolines on x86-64 keep no frame pointer, and only align the stack. */
static bool is_in_bare_trampoline(struct stack_walk *walk, uint64_t sp, uint64_t fp)
{
    return walk->module->kind == MODULE_JIT &&
           walk->module->jit.process.runtime == RUNTIME_PYTHON && fp != sp &&
           !walk->registers->architecture->has_link_register;
}

/* The rule for code that has no table. NULL if its frame pointer leads nowhere. */
static const struct rule *guess_rule(struct stack_walk *walk)
{
    const struct architecture *architecture = walk->registers->architecture;
    uint64_t sp = walk->registers->values[architecture->sp];
    uint64_t *fp = &walk->registers->values[architecture->fp];

    /* Go's tables do not restore the frame pointer, which then is still the callee's. */
    if (*fp < sp && *fp >= walk->stack.start)
        *fp = stack_copy_read(&walk->stack, *fp);

    if (is_in_bare_trampoline(walk, sp, *fp)) {
        rule_at_entry(&walk->guess, architecture);
        walk->guess.cfa.offset = (int32_t)(16 - sp % 16);
    } else if (walk->is_interrupted &&
               (architecture->has_link_register || is_frameless(walk, sp))) {
        rule_at_entry(&walk->guess, architecture);
    } else if (*fp >= walk->stack.start || (*fp && walk->module->binary.is_go)) {
        rule_by_frame_pointer(&walk->guess, architecture);
    } else {
        return NULL;
    }
    return &walk->guess;
}

/* The bytes that a function has pushed after it set its frame pointer. */
static uint64_t saved_size(const struct rule *rule)
{
    int32_t lowest = -2 * (int32_t)WORD_SIZE;
    for (uint32_t i = 0; rule && i < rule->count; i++) {
        if (rule->assignments[i].base == CFA && rule->assignments[i].offset < lowest)
            lowest = rule->assignments[i].offset;
    }
    return (uint64_t)-lowest - 2 * WORD_SIZE;
}

/*
 * Works the frame pointer out from the size of the frame, or gives 0. alloca() makes a frame
 * larger, and old return addresses may lie in it, so there only a call of this very function is
 * believed.
 */
static uint64_t find_frame_pointer(struct stack_walk *walk, const struct rule *rule)
{
    const struct architecture *architecture = walk->registers->architecture;
    uint64_t sp = walk->registers->values[architecture->sp];
    if (rule && rule->is_go)
        return sp + (uint64_t)rule->cfa.offset - 2 * WORD_SIZE;

    struct str file = elf_bytes(walk->module->binary.image);
    struct prologue prologue;
    if (architecture->has_link_register || !prologue_find(file, walk->place, &prologue))
        return 0;
    struct stack_copy stack = walk->stack;
    uint64_t least = sp + saved_size(rule) + prologue.locals;
    for (uint64_t fp = least; fp < stack.start + stack.bytes.len; fp += WORD_SIZE) {
        uint64_t caller = stack_copy_read(&stack, fp + WORD_SIZE);
        const struct mapping *mapping = maps_find(walk->maps, caller);
        if (fp - least <= MAX_PUSHED_ARGUMENTS
                ? is_code(mapping)
                : mapping == walk->mapping &&
                      prologue_is_called_at(&prologue, file,
                                            caller - mapping->start + mapping->place))
            return fp;
    }
    return 0;
}

static void restore_frame_pointer(struct stack_walk *walk, const struct rule *rule)
{
    const struct architecture *architecture = walk->registers->architecture;
    uint64_t *values = walk->registers->values;
    bool is_needed = rule && !rule->is_go   ? rule->cfa.base == architecture->fp
                     : walk->is_interrupted ? !rule && !is_frameless(walk, values[architecture->sp])
                                            : true;
    if (is_needed && !values[architecture->fp])
        values[architecture->fp] = find_frame_pointer(walk, rule);
    walk->lacks_frame_pointer = !values[architecture->fp];
}

/* Whether the last frame is the first function of a program. Not every libc gives that a table. */
static bool is_at_entry_point(const struct stack_walk *walk)
{
    GElf_Ehdr header;
    uint64_t address;
    return gelf_getehdr(walk->module->binary.image, &header) &&
           module_address(walk->module, walk->place, &address) &&
           address - header.e_entry < MAX_ENTRY_SIZE;
}

/* Adds the frames that the copy of the stack holds. Returns whether those are all. */
static bool walk_copy(struct stack_walk *walk)
{
    struct registers *registers = walk->registers;
    const uint64_t *fp = &registers->values[registers->architecture->fp];
    word_list *chain = &walk->machine->chain;
    while (chain->count < MAX_FRAMES && enter(walk, registers->pc - !walk->is_interrupted)) {
        array_push(chain, registers->pc - !walk->is_interrupted);
        bool came_by_frame_pointer = walk->frame_pointer;
        walk->frame_pointer = 0;
        const struct rule *rule = find_rule(walk);
        if (rule && rule->is_outermost)
            return rule != &no_caller;
        if (walk->lacks_frame_pointer)
            restore_frame_pointer(walk, rule);

        /* Go changes stacks where no table says so, and only its frame pointers lead across. */
        if (!rule || (rule->is_go && !walk->is_interrupted))
            rule = guess_rule(walk);
        if (!rule)
            return (came_by_frame_pointer && !*fp && walk->module->binary.image) ||
                   is_at_entry_point(walk);
        walk->frame_pointer = rule->keeps_frame_pointer ? *fp : 0;
        walk->stack.was_overrun = false;
        if (!apply(walk, rule))
            break;
    }
    return false;
}

/*
 * The callers of the last frame in the kernel's chain, or nothing. The kernel began at `fp`, so its
 * steps are repeated within the copy until one meets the walk.
 */
static struct str find_callers(struct stack_walk *walk, struct str recorded, uint64_t fp)
{
    struct stack_copy stack = walk->stack;
    struct str callers = walk->frame_pointer ? str_skip(recorded, WORD_SIZE) : STR("");
    for (; callers.len && fp != walk->frame_pointer; callers = str_skip(callers, WORD_SIZE))
        fp = stack_copy_read(&stack, fp);
    return callers;
}

/* What a thread's outermost frames are known by: the innermost of them, and the process's maps. */
static struct thread_start *find_start(struct stack_walk *walk, uint64_t address)
{
    uint64_t key[] = {address, walk->maps->generation};
    bool is_new;
    return memo_get(&walk->machine->starts, KEY_OF(key), &is_new);
}

/*
 * The two or three frames in which libc starts a thread are always the same, but may keep no frame
 * pointers. So they are taken from a whole stack, for those that the kernel's chain leads there.
 */
static void remember_start(struct stack_walk *walk)
{
    const word_list *chain = &walk->machine->chain;
    if (chain->count < 3)
        return;
    const uint64_t *last = &array_last(chain);
    if (maps_find(walk->maps, last[-2]) == maps_find(walk->maps, last[-1]))
        *find_start(walk, last[-2]) = (struct thread_start){{last[-1], last[0]}, 2};
    else
        *find_start(walk, last[-1]) = (struct thread_start){{last[0]}, 1};
}

/* False if the last frame is not known to be among those that start a thread. */
static bool add_start(struct stack_walk *walk)
{
    word_list *chain = &walk->machine->chain;
    const struct thread_start *start = find_start(walk, array_last(chain));
    for (size_t i = 0; i < start->count; i++)
        array_push(chain, start->callers[i]);
    return start->count;
}

/* Whether the last frame has called main(), so that only libc's own frames can be missing. */
static bool has_passed_main(struct stack_walk *walk)
{
    const word_list *chain = &walk->machine->chain;
    if (chain->count < 2 || !enter(walk, chain->items[chain->count - 2]))
        return false;
    const struct symbol *callee = find_function(walk);
    return callee && strcmp(callee->name, "main") == 0;
}

/* Adds callers from the kernel's chain while it is exact. Returns whether the stack is whole. */
static bool walk_chain(struct stack_walk *walk, struct str callers, bool may_be_cut)
{
    const struct rule *rule = &no_caller;
    for (size_t i = 0; i < word_count(callers); i++) {
        uint64_t address = word_at(callers, i) - 1;
        if (!enter(walk, address))
            return false;
        array_push(&walk->machine->chain, address);
        rule = find_rule(walk);
        if (rule && rule->is_outermost)
            return rule != &no_caller;
        if (rule && !rule->keeps_frame_pointer)
            return add_start(walk);
    }
    return !may_be_cut && rule != &no_caller && walk->module->binary.is_go;
}

bool machine_unwind(struct machine *machine, const struct maps *maps, const struct user_state *user,
                    struct str recorded, struct unwound *unwound)
{
    struct registers registers;
    if (!registers_read(&registers, machine->modules.finder.system->architecture, user))
        return false;
    const struct architecture *architecture = registers.architecture;
    uint64_t first_fp = registers.values[architecture->fp];
    struct stack_walk walk = {machine, maps, &registers, .is_interrupted = true};
    walk.lacks_frame_pointer = __builtin_popcountll(user->register_mask) == 2; /* sp and pc */
    walk.stack = (struct stack_copy){
        str_head(user->stack, user->stack.len - 1), /* perf skips the last word */
        registers.values[architecture->sp], architecture->word_size};

    machine->chain.count = 0;
    bool is_whole = walk_copy(&walk);
    if (is_whole && recorded.len)
        remember_start(&walk);
    else if (!is_whole)
        is_whole = walk_chain(&walk, find_callers(&walk, recorded, first_fp),
                              word_count(recorded) >= MAX_KERNEL_CHAIN);
    is_whole = is_whole || has_passed_main(&walk);
    if (!is_whole)
        array_push(&machine->chain, UNKNOWN_CALLERS);

    struct str chain = {(const char *)machine->chain.items, machine->chain.count * WORD_SIZE};
    *unwound = (struct unwound){chain, !is_whole, walk.stack.was_overrun && user->is_stack_cut};
    return true;
}

uint64_t machine_linked_caller(struct machine *machine, const struct maps *maps,
                               const struct user_state *user, uint64_t pc)
{
    struct registers registers;
    if (!registers_read(&registers, machine->modules.finder.system->architecture, user) ||
        !registers.architecture->has_link_register)
        return 0;
    struct stack_walk walk = {machine, maps, &registers};
    const struct rule *rule = enter(&walk, pc) ? find_rule(&walk) : NULL;
    if (!rule || rule->is_outermost)
        return 0;
    for (uint32_t i = 0; i < rule->count; i++) {
        if (rule->assignments[i].target == rule->return_address)
            return 0;
    }
    return strip_signature(maps, registers.values[rule->return_address]);
}
