/* The unwind tables that a jitdump has for single functions, opened for libdw. */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/native/symbols/jit_dump.h"
#include "collapse/native/unwind/registers.h"
#include "common/base/arena.h"
#include "common/base/names.h"

struct jit_table {
    Elf *elf;
    Dwarf_CFI *eh_frame;
};

/* Empty when zeroed. Functions with equal tables share one, as all of Python's do. */
struct jit_tables {
    struct names keys;
    ARRAY(struct jit_table) list;
    struct buffer key;
    struct arena arena;
};

void jit_tables_deinit(struct jit_tables *tables);

/* The index in `tables->list`. */
uint32_t jit_tables_open(struct jit_tables *tables, const struct architecture *architecture,
                         const struct jit_unwind_table *unwind);
