/* What the unwinder knows of a sampled thread: its registers, and a copy of part of its stack. */
#pragma once

#include "collapse/native/recorded.h"
#include "common/base/cursor.h"

#define MAX_REGISTERS 32

/* The canonical frame address, the stack pointer before the call, is kept as one more register. */
#define CFA MAX_REGISTERS

/* A machine whose stacks can be unwound. Rules name registers by their numbers in DWARF. */
struct architecture {
    const char *name; /* as `uname -m` prints it */
    uint64_t abi;
    uint8_t word_size;
    bool has_link_register; /* a call leaves its return address there, and not on the stack */

    uint8_t sp; /* these three are DWARF's numbers */
    uint8_t fp;
    uint8_t return_address;

    uint8_t count;
    uint8_t recorded_pc;     /* perf's number */
    const uint8_t *recorded; /* perf's numbers in DWARF's order; NULL if they are the same */
};

/* A thread as it was in one frame. */
struct registers {
    const struct architecture *architecture;
    uint64_t values[MAX_REGISTERS + 1]; /* 0 if not recorded */
    uint64_t pc;
};

/* `machine` is as `uname -m` prints it, or empty for ours. False if it is not supported. */
bool registers_read(struct registers *registers, struct str machine, const struct user_state *user);

/* The part of a thread's stack that came with a sample. */
struct stack_copy {
    struct str bytes;
    uint64_t start;
    size_t word_size;
    bool was_overrun; /* a read went beyond the end of the copy */
};

/* What was not copied reads as 0, which as a return address ends the chain. */
static inline uint64_t stack_copy_read(struct stack_copy *stack, uint64_t address)
{
    uint64_t offset = address - stack->start;
    if (offset > stack->bytes.len || stack->bytes.len - offset < stack->word_size) {
        stack->was_overrun |= address >= stack->start;
        return 0;
    }
    struct cursor cursor = {{stack->bytes.data + offset, WORD_SIZE}};
    return stack->word_size == WORD_SIZE ? cursor_u64(&cursor) : cursor_u32(&cursor);
}
