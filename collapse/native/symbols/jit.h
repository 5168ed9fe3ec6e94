/*
 * The names of one process's generated code. They come from its jitdump or else from its perf map,
 * /tmp/perf-PID.map, and only if that file was written by the recorded process.
 *
 * For a live source these files still grow, and a JVM writes its map only at the end. So they are
 * read again whenever they have changed.
 */
#pragma once

#include "collapse/native/symbols/image.h"
#include "collapse/native/symbols/jit_dump.h"

/* What /proc has told of the process that writes the files. */
struct jit_owner {
    bool was_running;   /* only then are the next three known */
    uint32_t inner_pid; /* the pid that it knows itself by */
    uint32_t user;
    uint64_t started_at; /* in nanoseconds since the boot */
};

/* Set by jit_follow(). */
struct jit_watch {
    struct str map_path; /* by which we reach the map, even after its container has ended */
    int folder;          /* a container's /tmp, held open; otherwise 0 */
    uint64_t stamp;      /* changes with the files */
    uint64_t next_look;  /* on the recording's clock */
};

/* Empty when zeroed. */
struct jit {
    struct finder *finder;
    struct recorded_process process;
    const struct process_root *given; /* by --process-root, or NULL */
    struct jit_owner owner;
    struct jit_watch watch;
    struct buffer map; /* the text of the perf map */
    struct str path;   /* of the jitdump, for notes; empty if the map is used */
    Elf *dump_file;    /* not ELF, but mapped by libelf like any file; NULL if the map is used */
    struct jit_dump dump;
};

void jit_deinit(struct jit *jit);

/* Notes in the process whether a file that it has mapped is a jitdump or a runtime. */
void jit_note_mapping(struct recorded_process *process, const struct recorded_file *file);

/* How to get a perf map from a runtime, or NULL. */
const char *jit_advice(enum runtime runtime);

/* For a live source, as soon as the process has mapped memory for `code`. */
void jit_follow(struct jit *jit, struct finder *finder, const struct recorded_file *code);

static inline bool jit_is_followed(const struct jit *jit)
{
    return jit->watch.map_path.len;
}

/* Whether the followed files are not as they were at the last call. False if they are gone. */
bool jit_has_changed(struct jit *jit);

/* Fills the table anew for `jit->process`. `code` is its first mapping of generated code. */
enum file_problem jit_load(struct jit *jit, struct finder *finder, const struct recorded_file *code,
                           struct symbol_table *table);

/* Fills the table from a perf map. Its names then point into the text. */
void jit_map_parse(struct buffer *text, struct symbol_table *table);
