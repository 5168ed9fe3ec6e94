/* collapse-ftracelat's flags. */
#pragma once

#include "common/base/str.h"

/* Zeroed, these are the defaults. */
struct ftracelat_settings {
    bool process_name;
    bool no_pid;
    bool cpu;
    bool by_file;
    bool timeline;
    bool no_irq;
    uint64_t min_latency; /* in ns */

    /* With by_file, a name for each input's root frame; NULL for the files' own. */
    const char *const *root_names;

    /* If not NULL, the stage also fills these, for the caller to print. */
    struct latency_tables *tables;
};
