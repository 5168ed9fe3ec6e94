/* The walk from frame to frame, by the rules of rules.h. */
#include <dwarf.h>
#include <linux/perf_event.h>
#include <sys/utsname.h>

#include "collapse/native/machine.h"
#include "common/base/cursor.h"

/* A copied stack holds no more frames than this, so a longer chain is a loop. */
#define MAX_FRAMES 8192

/* Where the copy ends before the stack does, perf shows this address as an [unknown] root. */
#define BEYOND_THE_COPY UINT64_MAX

#define MAX_OPERANDS 16

/* A thread as it was in one frame. */
struct registers {
    const struct architecture *architecture;
    uint64_t values[MAX_REGISTERS + 1]; /* 0 if not recorded */
    uint64_t pc;
};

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

/* False if the recorded architecture is not supported. */
static bool read_registers(struct registers *registers, struct str machine,
                           const struct user_state *user)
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

/* The part of a thread's stack that came with a sample. */
struct stack_copy {
    struct str bytes;
    uint64_t start;
    size_t word_size;
    const struct maps *maps;
    bool was_overrun; /* a read went beyond the end of the copy */
};

/*
 * What was not copied reads as 0, which as a return address ends the chain. That is no error: in an
 * epilogue, the tables still place registers that have been popped below the stack pointer.
 */
static inline uint64_t stack_copy_read(struct stack_copy *stack, uint64_t address)
{
    struct cursor cursor = {str_skip(stack->bytes, address - stack->start)};
    uint64_t word = stack->word_size == WORD_SIZE ? cursor_u64(&cursor) : cursor_u32(&cursor);
    if (cursor.has_overrun && address >= stack->start && maps_find(stack->maps, address))
        stack->was_overrun = true;
    return word;
}

/* The operand stack of a DWARF expression. PLTs, signal frames and realigned stacks need those. */
struct operands {
    uint64_t items[MAX_OPERANDS];
    size_t count;
    bool has_failed;
};

static void push(struct operands *operands, uint64_t value)
{
    if (operands->count < MAX_OPERANDS)
        operands->items[operands->count++] = value;
    else
        operands->has_failed = true;
}

static uint64_t pop(struct operands *operands)
{
    operands->has_failed |= !operands->count;
    return operands->count ? operands->items[--operands->count] : 0;
}

static uint64_t combine(struct operands *operands, uint8_t operation)
{
    uint64_t right = pop(operands);
    uint64_t left = pop(operands);
    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    default:
        operands->has_failed = true;
        return 0;
    }
}

static uint64_t value_of(const struct registers *registers, uint64_t number)
{
    return number < MAX_REGISTERS ? registers->values[number] : 0;
}

static uint64_t compute(struct operands *operands, const Dwarf_Op *operation,
                        const struct registers *registers, struct stack_copy *stack)
{
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return operation->atom - (uint64_t)DW_OP_lit0;
    case DW_OP_const1u ... DW_OP_consts:
        return operation->number;
    case DW_OP_breg0 ... DW_OP_breg31:
        return registers->values[operation->atom - DW_OP_breg0] + operation->number;
    case DW_OP_bregx:
        return value_of(registers, operation->number) + operation->number2;
    case DW_OP_call_frame_cfa:
        return registers->values[CFA];
    case DW_OP_plus_uconst:
        return pop(operands) + operation->number;
    case DW_OP_deref:
        return stack_copy_read(stack, pop(operands));
    default:
        return combine(operands, operation->atom);
    }
}

/* 0 if the expression is malformed, or has an operation that is not known here. */
static uint64_t expression_evaluate(const Dwarf_Op *operations, size_t count,
                                    const struct registers *registers, struct stack_copy *stack)
{
    struct operands operands = {0};
    for (size_t i = 0; i < count; i++) {
        if (operations[i].atom == DW_OP_drop)
            pop(&operands);
        else
            push(&operands, compute(&operands, &operations[i], registers, stack));
    }
    uint64_t result = pop(&operands);
    return operands.has_failed ? 0 : result;
}

/* The state of one sample's walk from its innermost frame outwards. */
struct stack_walk {
    struct rules *rules;
    struct registers *registers;
    struct stack_copy stack;
    bool is_interrupted;           /* the pc is no return address */
    const struct mapping *mapping; /* of the last frame, and so most likely of the next */
    struct rule guess;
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

static uint64_t evaluate(struct stack_walk *walk, const struct assignment *assignment)
{
    const struct registers *registers = walk->registers;
    uint64_t value = assignment->operations
                         ? expression_evaluate(assignment->operations, assignment->operation_count,
                                               registers, &walk->stack)
                         : registers->values[assignment->base] + (uint64_t)assignment->offset;
    return assignment->reads_memory ? stack_copy_read(&walk->stack, value) : value;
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
        registers->pc = strip_signature(walk->stack.maps, registers->pc);
    walk->is_interrupted = rule->is_signal_frame;
    return registers->pc > 1 && (registers->pc != pc || values[architecture->sp] != sp);
}

/* With no table, a leaf may have its caller in the link register, and any function a frame. */
static const struct rule *guess_rule(struct stack_walk *walk)
{
    const struct architecture *architecture = walk->registers->architecture;
    const uint64_t *values = walk->registers->values;
    if (architecture->has_link_register && walk->is_interrupted)
        rule_at_entry(&walk->guess, architecture);
    else if (values[architecture->fp] >= values[architecture->sp])
        rule_by_frame_pointer(&walk->guess, architecture);
    else
        return &no_caller;
    return &walk->guess;
}

static const struct rule *find_rule(struct stack_walk *walk, uint64_t address)
{
    const struct mapping *mapping = walk->mapping;
    if (!mapping || address < mapping->start || address >= mapping->end)
        mapping = walk->mapping = maps_find(walk->stack.maps, address);
    if (!mapping)
        return &no_caller;
    uint64_t place;
    struct module *module = modules_at(walk->rules->modules, mapping, address, &place);
    return rules_find(walk->rules, walk->registers->architecture, module, place);
}

bool machine_unwind(struct machine *machine, const struct maps *maps, const struct user_state *user,
                    struct unwound *unwound)
{
    struct registers registers;
    if (!read_registers(&registers, machine->modules.finder.system->architecture, user))
        return false;
    const struct architecture *architecture = registers.architecture;
    struct stack_walk walk = {&machine->rules, &registers, .is_interrupted = true};
    walk.stack = (struct stack_copy){
        str_head(user->stack, user->stack.len - 1), /* perf skips the last word */
        registers.values[architecture->sp], architecture->word_size, maps};

    machine->chain.count = 0;
    for (bool has_frame = registers.pc; has_frame && machine->chain.count < MAX_FRAMES;) {
        uint64_t address = registers.pc - !walk.is_interrupted;
        array_push(&machine->chain, address);
        const struct rule *rule = find_rule(&walk, address);
        rule = rule ? rule : guess_rule(&walk);
        walk.stack.was_overrun = false;
        has_frame = !rule->is_outermost && apply(&walk, rule);
    }
    if (walk.stack.was_overrun)
        array_push(&machine->chain, BEYOND_THE_COPY);

    struct str chain = {(const char *)machine->chain.items, machine->chain.count * WORD_SIZE};
    *unwound = (struct unwound){chain, walk.stack.was_overrun};
    return true;
}

uint64_t machine_linked_caller(struct machine *machine, const struct maps *maps,
                               const struct user_state *user, uint64_t pc)
{
    struct registers registers;
    if (!read_registers(&registers, machine->modules.finder.system->architecture, user) ||
        !registers.architecture->has_link_register)
        return 0;
    struct stack_walk walk = {&machine->rules, &registers, .stack.maps = maps};
    const struct rule *rule = find_rule(&walk, pc);
    if (!rule || rule->is_outermost)
        return 0;
    for (uint32_t i = 0; i < rule->count; i++) {
        if (rule->assignments[i].target == rule->return_address)
            return 0;
    }
    return strip_signature(maps, registers.values[rule->return_address]);
}
