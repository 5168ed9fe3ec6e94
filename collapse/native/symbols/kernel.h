/*
 * The recorded kernel's symbols, from its vmlinux or from a kallsyms list. KASLR moves the kernel
 * at each boot, so the recording has the address of one symbol, from which the shift follows.
 */
#pragma once

#include "collapse/native/symbols/binary.h"
#include "collapse/native/symbols/table.h"

/* A list of symbols, as /proc/kallsyms and System.map have it. Empty when zeroed. */
struct kallsyms {
    struct arena names;
    struct symbol_table core;
    MEMO(struct symbol_table) modules; /* by name: "xfs" */
};

struct kernel_symbols {
    bool is_read;
    struct kallsyms kallsyms;
    uint64_t shift; /* from a recorded address to the list's, which another boot may have made */
};

struct kernel {
    struct finder *finder;

    struct str build_id;  /* empty unless its mapping had one */
    struct str reference; /* the symbol whose address was recorded: "_text" */
    uint64_t reference_address;
    uint64_t end; /* of its mapping */

    struct kernel_symbols saved; /* by --kallsyms, or in the build-id cache */
    struct kernel_symbols live;  /* /proc/kallsyms */
};

/* Fills the tables from a file. They stay empty if kptr_restrict has hidden the addresses. */
void kallsyms_read(struct kallsyms *kallsyms, int fd);
void kallsyms_deinit(struct kallsyms *kallsyms);

void kernel_deinit(struct kernel *kernel);

/* The build id of the kernel that we run on, as a part of `notes`. Empty if it has none. */
struct str kernel_running_build_id(struct buffer *notes);

/* Whether the recording was made under the kernel that runs now, as far as it tells. */
bool kernel_is_running(struct kernel *kernel);

/* Tries the places where a build or a distribution leaves a vmlinux. */
void kernel_try_usual_paths(struct file_lookup *lookup, struct str release);

/* Opens the recorded kernel's vmlinux, if there is one and no list was asked for. */
void kernel_open_image(struct kernel *kernel, struct binary *binary);

/* The list for the kernel proper, or NULL. */
struct kernel_symbols *kernel_core(struct kernel *kernel);

/* The symbols of the module that was loaded from `path` into this range, or NULL. */
struct symbol_table *kernel_module(struct kernel *kernel, struct str path, uint64_t start,
                                   uint64_t end);
