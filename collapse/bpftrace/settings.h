#pragma once

#include <stdbool.h>

/* Under --as, frames and keys are written as one of FlameGraph's scripts does it. */
enum bpftrace_style {
    BPFTRACE_OWN_STYLE = 0,
    AS_STACKCOLLAPSE,
    AS_STACKCOLLAPSE_BPFTRACE,
    AS_STACKCOLLAPSE_STAP,
};

struct bpftrace_settings {
    const char *map; /* with or without its '@' */
    bool last;
    bool offset;
    enum bpftrace_style style;
};
