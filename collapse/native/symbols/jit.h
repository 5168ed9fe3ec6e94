/*
 * The names of one process's generated code. They come from its jitdump or else from its perf map,
 * /tmp/perf-PID.map, and only if that file was written by the recorded process.
 */
#pragma once

#include "collapse/native/symbols/image.h"
#include "collapse/native/symbols/jit_dump.h"

/* Empty when zeroed. */
struct jit {
    struct recorded_process process;
    struct buffer map; /* the text of the perf map */
    struct str path;   /* of the jitdump, for notes; empty if the map is used */
    Elf *dump_file;    /* not ELF, but mapped by libelf like any file; NULL if the map is used */
    struct jit_dump dump;
};

void jit_deinit(struct jit *jit);

/* Notes in the process whether a file that it has mapped is a jitdump or a runtime. */
void jit_note_mapping(struct recorded_process *process, const struct recorded_file *file);

/* Fills the table for `jit->process`. `code` is its first mapping of generated code. */
enum file_problem jit_load(struct jit *jit, struct finder *finder, const struct recorded_file *code,
                           struct symbol_table *table);

/* Fills the table from a perf map. Its names then point into the text. */
void jit_map_parse(struct buffer *text, struct symbol_table *table);
