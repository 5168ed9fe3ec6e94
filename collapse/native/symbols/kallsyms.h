/* A list of the kernel's symbols, as /proc/kallsyms and System.map have it. */
#pragma once

#include "collapse/native/symbols/table.h"
#include "common/base/names.h"

/* Empty when zeroed. */
struct kallsyms {
    struct arena names;
    struct symbol_table core;
    struct names module_names; /* "xfs" */
    ARRAY(struct symbol_table) modules;
};

void kallsyms_deinit(struct kallsyms *kallsyms);

/* Fills the tables from a file. They stay empty if kptr_restrict has hidden the addresses. */
void kallsyms_read(struct kallsyms *kallsyms, int fd);

/* NULL if the list has no such module. */
struct symbol_table *kallsyms_module(struct kallsyms *kallsyms, struct str name);
