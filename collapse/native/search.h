/* Where the user wants symbol files to be looked for. Plain data, which needs no libdw. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/base/memory.h"

/* A process in a container, or anywhere else with a root or a pid of its own. */
struct process_root {
    uint32_t pid;
    uint32_t inner_pid; /* as it sees itself */
    const char *folder;
};

typedef ARRAY(struct process_root) process_root_list;

/* Zeroed, it stands for this machine's own files. */
struct symbol_search {
    const char *root;                /* --symfs */
    const char *kallsyms;            /* --kallsyms */
    process_root_list process_roots; /* --process-root */
    bool uses_debuginfod;
};

/* Whether --symfs names the files of another machine. `--symfs=/` only takes ours on trust. */
static inline bool search_is_elsewhere(const struct symbol_search *search)
{
    return search->root && strcmp(search->root, "/") != 0;
}

/* For main() to call first. Exits if a path cannot be read, or debuginfod cannot be used. */
void symbol_search_prepare(const struct symbol_search *search);
