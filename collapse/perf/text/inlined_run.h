/*
 * --module for perf's inlined frames, which name none. They take that of the real frame that
 * follows them at the same address:
 *
 *     2200 add_tax+0x4 (inlined)
 *     2200 price+0x4 (/opt/shop)
 */
#pragma once

#include "collapse/perf/stage/naming.h"

/* The inlined frames at the end of a chain. None when zeroed. */
struct inlined_run {
    bool is_open;
    size_t first;
    uint64_t address;
};

/* Takes a frame's line before its names are added to `chain`, in which it renames the run's. */
void inlined_run_take(struct inlined_run *run, struct naming *naming, struct str line,
                      name_list *chain);
