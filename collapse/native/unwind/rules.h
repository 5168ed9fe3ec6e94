/*
 * How to get from the registers at an address to those of the caller. libdw interprets a function's
 * unwind table from its start at every question, so it is asked once for each place in a module.
 */
#pragma once

#include "collapse/native/symbols/modules.h"
#include "collapse/native/unwind/registers.h"

/* Sets a register to `base` + `offset` or an expression's result, or to the word stored there. */
struct assignment {
    uint8_t target;
    uint8_t base;
    bool reads_memory;
    uint8_t operation_count;
    int32_t offset;
    const Dwarf_Op *operations; /* the expression, or NULL */
};

/* Unless they are assigned, the stack pointer becomes the CFA and the other registers stay. */
struct rule {
    struct assignment cfa;
    uint16_t return_address; /* the number of the register that then holds the caller's pc */
    bool is_outermost;
    bool is_signal_frame; /* the caller was interrupted, and has made no call */
    bool keeps_frame_pointer;
    bool is_go; /* Go's own linker wrote the table */
    uint32_t count;
    struct assignment assignments[MAX_REGISTERS]; /* only `count` are stored */
};

struct module_tables {
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; /* for .debug_frame */
    bool has_opened_dwarf;
};

struct jit_table {
    Elf *elf;
    Dwarf_CFI *eh_frame;
};

/* Empty when zeroed, except for `modules`. It owns the rules that it returns. */
struct rules {
    struct modules *modules;
    ARRAY(struct module_tables) tables; /* by module */
    MEMO(struct jit_table) jit_tables;  /* by contents: all of Python's functions share one */
    MEMO(const struct rule *) by_place;
    MEMO(const struct rule *) distinct; /* by contents: few rules differ, so each is stored once */
    struct buffer key;
    struct arena arena;
};

void rules_deinit(struct rules *rules);

/* The rule that ends a chain, as in code whose binary is missing. */
extern const struct rule no_caller;

/* NULL where no unwind table covers the place, so that the caller has to guess. */
const struct rule *rules_find(struct rules *rules, const struct architecture *architecture,
                              struct module *module, uint64_t place);

/* The rule at a function's first instruction. */
void rule_at_entry(struct rule *rule, const struct architecture *architecture);

/* The rule for a function that has saved its caller's frame pointer, and set its own. */
void rule_by_frame_pointer(struct rule *rule, const struct architecture *architecture);
