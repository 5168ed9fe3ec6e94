#pragma once

#include <stdbool.h>

/* Under --as, threads are chosen and frames are written as one of FlameGraph's scripts does it. */
enum threads_style {
    THREADS_OWN_STYLE = 0,
    AS_STACKCOLLAPSE_GDB,
    AS_STACKCOLLAPSE_ELFUTILS,
    AS_STACKCOLLAPSE_JSTACK,
};

struct threads_settings {
    const char *state; /* a pattern */
    bool only_stuck;
    bool process_name;
    bool pid;
    bool tid;
    bool source_lines;
    bool shortens_packages;
    bool keeps_pool_numbers; /* the "-12" of a name, which stackcollapse-jstack.pl drops */
    enum threads_style style;
};
