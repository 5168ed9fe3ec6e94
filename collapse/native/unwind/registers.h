/* The architectures whose stacks can be unwound, and a sample's registers by DWARF's numbers. */
#pragma once

#include "collapse/native/recorded.h"

#define MAX_REGISTERS 32

/* The canonical frame address is kept as one more register. */
#define CFA MAX_REGISTERS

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

/* `machine` is as `uname -m` prints it, or empty for this one. False if it is unknown. */
bool registers_read(struct registers *registers, struct str machine, const struct user_state *user);
