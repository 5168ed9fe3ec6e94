/*
 * A module is anything that is mapped as code: a file, the vDSO, a JIT's memory, or a part of the
 * kernel. Processes share their modules, and `struct modules` owns them all. A module's files are
 * read only when an address lies in it. For a live source they are opened when it is mapped.
 *
 * A "place" in a module is an offset in its file if it has one, and otherwise the address itself.
 */
#pragma once

#include "collapse/native/process/maps.h"
#include "collapse/native/symbols/debug_info.h"
#include "collapse/native/symbols/jit.h"

enum module_kind {
    MODULE_FILE,
    MODULE_VDSO,
    MODULE_JIT,
    MODULE_MEMORY, /* a stack, a heap: only a stray address leads there */
    MODULE_KERNEL,
    MODULE_LOADABLE,  /* a .ko file */
    MODULE_GENERATED, /* one BPF program or trampoline */
};

struct module {
    uint32_t id;
    enum module_kind kind;
    struct str name; /* as perf script prints it */
    struct recorded_file file;

    bool is_loaded; /* an address has led here */
    enum file_problem problem;
    struct binary binary;
    struct jit jit;
    struct module *generated; /* the process's MODULE_JIT, if its code may lie in this file */
    struct symbol_table own_symbols;
    struct symbol_table *symbols; /* its own or the kernel's; NULL if they are missing */
    uint64_t shift;               /* from a place to an address in the kernel's symbols */

    bool has_opened_debug_info;
    struct debug_info *debug_info;
};

struct modules {
    struct finder finder;
    uint64_t now; /* the time of the sample at hand, which its reader sets; 0 if unknown */
    struct kernel kernel;
    struct module *core; /* the kernel proper, once it is mapped */

    MEMO(struct module *) all; /* by kind, build id, inode and name */
    struct buffer scratch;
    struct arena arena;
};

void modules_init(struct modules *modules, const struct symbol_search *search,
                  const struct recorded_system *system);
void modules_deinit(struct modules *modules);

/* Finds or adds the module that is mapped. */
struct module *modules_add(struct modules *modules, const struct recorded_mapping *mapping);

/* The loaded module that names an address in a mapping, and the address's place there. */
struct module *modules_at(struct modules *modules, const struct mapping *mapping, uint64_t address,
                          uint64_t *place);

/* What stands for the module in a frame: its path, or "[unknown]" for NULL. */
struct str module_label(const struct module *module);

static inline bool module_has_offsets(const struct module *module)
{
    return module->kind == MODULE_FILE || module->kind == MODULE_VDSO;
}

/* Whether an address in a loaded module may have different names at different times. */
static inline bool module_changes(const struct module *module)
{
    const struct jit *jit = &(module->generated ? module->generated : module)->jit;
    return jit->dump.has_times || jit_is_followed(jit);
}

/* Reads what the followed JITs have written since. That renumbers their symbols. */
void modules_catch_up(struct modules *modules);

/* The address that a loaded module's symbols and debug information have for a place. */
bool module_address(const struct module *module, uint64_t place, uint64_t *address);

/* The number in `module->symbols` of the symbol that covers the place, or NO_SYMBOL. */
uint32_t module_symbol(struct modules *modules, struct module *module, uint64_t place);

/* As debug_info_find(), for a module that is loaded. */
void module_source(struct module *module, uint64_t place, bool wants_lines,
                   source_frame_list *frames);
