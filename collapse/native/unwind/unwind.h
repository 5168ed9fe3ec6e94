/* From the registers and the stack of a `--call-graph dwarf` sample to its chain. */
#pragma once

#include "collapse/native/process/maps.h"
#include "collapse/native/unwind/rules.h"

/* Set the rules' modules and zero the rest. */
struct unwinder {
    struct rules rules;
    ARRAY(uint64_t) chain;
};

struct unwound {
    struct str chain; /* words, innermost first; valid until the next sample */
    bool is_cut;      /* the stack goes on beyond the copy */
};

void unwinder_deinit(struct unwinder *unwinder);

/* A caller's address in the chain is its return address less 1, and so lies in the call. */
struct unwound unwinder_run(struct unwinder *unwinder, const struct maps *maps,
                            struct registers *registers, struct str stack);

/* The return address, if the function at the pc has it in the link register. Otherwise 0. */
uint64_t unwinder_linked_caller(struct unwinder *unwinder, const struct maps *maps,
                                struct registers *registers);
