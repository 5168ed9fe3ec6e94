/* The part of a thread's stack that came with a sample. */
#pragma once

#include "collapse/native/process/maps.h"
#include "common/base/cursor.h"

struct stack_copy {
    struct str bytes;
    uint64_t start;
    size_t word_size;
    const struct maps *maps;
    bool was_overrun; /* by a read of the stack beyond its end */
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
