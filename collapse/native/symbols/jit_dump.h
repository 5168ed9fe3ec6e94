/* jit-PID.dump, in which a JIT logs each piece of code that it generates or moves, and when. */
#pragma once

#include "collapse/native/symbols/table.h"

/* An unwind table. Its addresses are relative to where it lies, which is `address`. */
struct jit_unwind_table {
    struct str eh_frame; /* may be empty */
    uint64_t address;
    uint64_t origin; /* what to subtract from an address of the code before looking it up */
};

/* When a symbol's code came to its address, and what the JIT said of its frames. */
struct jit_load {
    uint64_t time;
    struct jit_unwind_table unwind;
};

/* The symbols that cover all of one span of addresses, in the order of the file. */
struct jit_span {
    ARRAY(uint32_t) symbols;
    bool has_several_names;
};

/*
 * Empty when zeroed. The starts and ends of all symbols cut the addresses into pieces, which are
 * the leaves of a segment tree. So the symbols at an address are those of its leaf and of the
 * leaf's ancestors, however often the JIT has reused the address.
 */
struct jit_dump {
    ARRAY(struct jit_load) loads; /* one for each symbol, in the order of the file */
    struct address_ranges pieces;
    ARRAY(struct jit_span) spans; /* the tree: span n is the parent of 2n and 2n + 1 */

    bool has_times;     /* its times are on the recording's clock */
    bool has_met_reuse; /* an address was looked up with no time, and held several functions */
    bool has_missed;    /* an address was looked up that no symbol covers */
    bool is_unfinished;
    bool is_damaged;
};

void jit_dump_deinit(struct jit_dump *dump);

/* ".../jit-23861.dump". A JIT maps the file, only so that perf records its path. */
bool jit_dump_is_path(struct str path);

/* Fills the table, whose names then point into the bytes, and leaves it unindexed. */
void jit_dump_parse(struct jit_dump *dump, struct str bytes, bool is_clock_monotonic,
                    struct symbol_table *table);

/* The symbol that was at the address at that time or, with no times, the only one ever there. */
uint32_t jit_dump_find(struct jit_dump *dump, const struct symbol_table *table, uint64_t address,
                       uint64_t time);
