/* The names of one process's generated code: from its jitdump, or else from its perf map. */
#pragma once

#include "collapse/native/symbols/image.h"
#include "collapse/native/symbols/jit_dump.h"

/* A runtime that generates code, known by a file that it maps. */
struct runtime {
    const char *file; /* the start of its base name */
    const char *advice;
};

/* Empty when zeroed. */
struct jit {
    struct recorded_process process;
    struct buffer map;
    struct str dump_path; /* empty if the process has mapped none */
    Elf *dump_file;       /* not ELF, but mapped by libelf like the rest; NULL if the map serves */
    struct jit_dump dump;
};

void jit_deinit(struct jit *jit);

/* Notes in the process whether a file that it has mapped is a jitdump or a runtime. */
void jit_note_mapping(struct recorded_process *process, const struct recorded_file *file);

/* Fills the table for `jit->process`. `code` is its first mapping of generated code. */
enum file_problem jit_load(struct jit *jit, struct finder *finder, const struct recorded_file *code,
                           struct symbol_table *table);
