/* The recorded kernel's symbols: which kallsyms to trust, and its KASLR shift. */
#pragma once

#include "collapse/native/symbols/binary.h"
#include "collapse/native/symbols/kallsyms.h"

struct kernel_symbols {
    bool is_read;
    struct kallsyms kallsyms;
    uint64_t shift; /* from a recorded address to the list's, which another boot may have made */
};

struct kernel {
    struct finder *finder;
    const struct recorded_system *system;

    struct str build_id;  /* where its mapping had one */
    struct str reference; /* the symbol whose address was recorded: "_text" */
    uint64_t reference_address;
    uint64_t end; /* of its mapping */

    struct kernel_symbols saved; /* by --kallsyms, or in the build-id cache */
    struct kernel_symbols live;
    struct early_reading *early; /* while a thread may be reading them */
};

void kernel_deinit(struct kernel *kernel);

/* Has a thread read the list for the kernel proper. Whoever needs a list then waits for that. */
void kernel_read_early(struct kernel *kernel);

/* Whether the recording was made under the kernel that runs now, as far as it tells. */
bool kernel_is_running(struct kernel *kernel);

/* Opens the recorded kernel's vmlinux, if there is one and no list was asked for. */
void kernel_open_image(struct kernel *kernel, struct binary *binary);

/* The list for the kernel proper, or NULL. */
struct kernel_symbols *kernel_core(struct kernel *kernel);

/* The symbols of the module that was loaded from `path` into this range, or NULL. */
struct symbol_table *kernel_module(struct kernel *kernel, struct str path, uint64_t start,
                                   uint64_t end);
