/* The names of one process's generated code: from its jitdump, or else from its perf map. */
#pragma once

#include "collapse/native/symbols/image.h"
#include "collapse/native/symbols/jit_dump.h"

/* Empty when zeroed. */
struct jit {
    struct buffer map;
    struct str dump_path; /* empty if the process has mapped none */
    Elf *dump_file;       /* not ELF, but mapped by libelf like the rest; NULL if the map serves */
    struct jit_dump dump;
};

void jit_deinit(struct jit *jit);

struct jit_files {
    const struct recorded_file *code; /* its first mapping, with the path that perf gives the map */
    const struct recorded_file *dump; /* NULL if the process has mapped none */
};

/* Fills the table. False if there is neither a dump nor a map. */
bool jit_load(struct jit *jit, struct finder *finder, const struct recorded_system *system,
              struct jit_files files, struct symbol_table *table);
