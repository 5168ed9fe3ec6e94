#include "collapse/native/unwind/unwind.h"

#include "collapse/native/unwind/expression.h"

/* A copied stack holds no more frames than this, so a longer chain is a loop. */
#define MAX_FRAMES 8192

/* Where the copy ends before the stack does, perf shows this address as an [unknown] root. */
#define BEYOND_THE_COPY UINT64_MAX

/* One sample's way out through its frames. */
struct walk {
    struct rules *rules;
    struct registers *registers;
    struct stack_copy stack;
    bool is_interrupted;           /* the pc is no return address */
    const struct mapping *mapping; /* of the last frame, and so most likely of the next */
    struct rule guess;
};

void unwinder_deinit(struct unwinder *unwinder)
{
    rules_deinit(&unwinder->rules);
    array_deinit(&unwinder->chain);
}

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

static uint64_t evaluate(struct walk *walk, const struct assignment *assignment)
{
    const struct registers *registers = walk->registers;
    uint64_t value = assignment->operations
                         ? expression_evaluate(assignment->operations, assignment->operation_count,
                                               registers, &walk->stack)
                         : registers->values[assignment->base] + (uint64_t)assignment->offset;
    return assignment->reads_memory ? stack_copy_read(&walk->stack, value) : value;
}

/* Makes the registers the caller's. False if there is none. */
static bool apply(struct walk *walk, const struct rule *rule)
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
static const struct rule *guess_rule(struct walk *walk)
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

static const struct rule *find_rule(struct walk *walk, uint64_t address)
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

struct unwound unwinder_run(struct unwinder *unwinder, const struct maps *maps,
                            struct registers *registers, struct str stack)
{
    const struct architecture *architecture = registers->architecture;
    struct walk walk = {&unwinder->rules, registers, .is_interrupted = true};
    walk.stack =
        (struct stack_copy){str_head(stack, stack.len - 1), /* perf skips the last word */
                            registers->values[architecture->sp], architecture->word_size, maps};

    unwinder->chain.count = 0;
    for (bool has_frame = registers->pc; has_frame && unwinder->chain.count < MAX_FRAMES;) {
        uint64_t address = registers->pc - !walk.is_interrupted;
        array_push(&unwinder->chain, address);
        const struct rule *rule = find_rule(&walk, address);
        rule = rule ? rule : guess_rule(&walk);
        walk.stack.was_overrun = false;
        has_frame = !rule->is_outermost && apply(&walk, rule);
    }
    if (walk.stack.was_overrun)
        array_push(&unwinder->chain, BEYOND_THE_COPY);

    struct str chain = {(const char *)unwinder->chain.items, unwinder->chain.count * WORD_SIZE};
    return (struct unwound){chain, walk.stack.was_overrun};
}

uint64_t unwinder_linked_caller(struct unwinder *unwinder, const struct maps *maps,
                                struct registers *registers)
{
    if (!registers->architecture->has_link_register)
        return 0;
    struct walk walk = {&unwinder->rules, registers, .stack.maps = maps};
    const struct rule *rule = find_rule(&walk, registers->pc);
    if (!rule || rule->is_outermost)
        return 0;
    for (uint32_t i = 0; i < rule->count; i++) {
        if (rule->assignments[i].target == rule->return_address)
            return 0;
    }
    return strip_signature(maps, registers->values[rule->return_address]);
}
