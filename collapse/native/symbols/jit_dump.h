/* jit-PID.dump, in which a JIT logs each piece of code that it generates or moves, and when. */
#pragma once

#include "collapse/native/symbols/table.h"

/* When a symbol's code came to its address, and what the JIT said of its frames. */
struct jit_load {
    uint64_t time;
    struct str eh_frame; /* may be empty */
};

/* One function, for an unwinder. */
struct jit_code {
    uint64_t start;
    uint64_t size;
    struct str eh_frame;
};

/* Empty when zeroed. */
struct jit_dump {
    ARRAY(struct jit_load) loads; /* one for each symbol, in the order of the file */
    struct address_ranges starts; /* of the symbols */
    ARRAY(uint64_t) reaches;      /* for each start: the highest end up to it */

    bool has_times;   /* on the recording's clock */
    bool has_guessed; /* without them, where one address held several functions */
    bool has_missed;  /* an address that was asked for */
    bool is_unfinished;
    bool is_damaged;
};

void jit_dump_deinit(struct jit_dump *dump);

/* ".../jit-23861.dump". A JIT maps the file, only so that perf records its path. */
bool jit_dump_is_path(struct str path);

/* Fills the table, whose names then point into the bytes, and leaves it unindexed. */
void jit_dump_parse(struct jit_dump *dump, struct str bytes, bool is_clock_monotonic,
                    struct symbol_table *table);

/* The symbol that was at the address at that time or, with no times, last. */
uint32_t jit_dump_find(struct jit_dump *dump, const struct symbol_table *table, uint64_t address,
                       uint64_t time);
