/*
 * How to get from the registers at an address to those of the caller. libdw interprets a function's
 * unwind table from its start at every question, so it is asked once for each place in a module.
 */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/native/symbols/modules.h"
#include "collapse/native/unwind/jit_tables.h"

/* target = base + offset, or an expression's result; or else the word that lies there */
struct assignment {
    uint8_t target;
    uint8_t base;
    bool reads_memory;
    uint8_t operation_count;
    int32_t offset;
    const Dwarf_Op *operations; /* mostly NULL */
};

/* Unless they are assigned, the stack pointer becomes the CFA and the other registers stay. */
struct rule {
    struct assignment cfa;
    uint16_t return_address; /* the register that has it afterwards */
    bool is_outermost;
    bool is_signal_frame; /* the caller was interrupted, and has made no call */
    uint32_t count;
    struct assignment assignments[MAX_REGISTERS]; /* only `count` are stored */
};

struct module_tables {
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; /* for .debug_frame */
    bool has_opened_dwarf;
};

struct place_rule {
    uint64_t place;
    uint32_t module;
    uint32_t load; /* in generated code, the symbol that was there; otherwise 0 */
    const struct rule *rule;
};

/* Set the first and zero the rest. */
struct rules {
    struct modules *modules;
    ARRAY(struct module_tables) tables; /* by module */
    struct jit_tables jit_tables;

    struct index by_place;
    ARRAY(struct place_rule) places;

    /* Few rules differ, and they are stored once. */
    struct names distinct_keys;
    ARRAY(const struct rule *) distinct;
    struct arena arena;
};

void rules_deinit(struct rules *rules);

/* For code of which there is no binary. */
extern const struct rule no_caller;

/* NULL where the binary has no table. */
const struct rule *rules_find(struct rules *rules, const struct architecture *architecture,
                              struct module *module, uint64_t place);

/* The rule at a function's first instruction. */
void rule_at_entry(struct rule *rule, const struct architecture *architecture);

/* The rule for a function that has saved its caller's frame pointer, and set its own. */
void rule_by_frame_pointer(struct rule *rule, const struct architecture *architecture);
