#include "collapse/native/unwind/expression.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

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

uint64_t expression_evaluate(const Dwarf_Op *operations, size_t count,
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
