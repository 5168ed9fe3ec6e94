/* The lines that tell of events that a CPU's ring buffer lost. */
#pragma once

#include "common/input/sink.h"

struct loss {
    bool is_late_start; /* the heading may have counted its events */
    struct str instance;
    uint32_t cpu;    /* NO_CPU for a total in the heading */
    uint64_t events; /* 0 if the line does not say */
};

bool loss_parse(struct str line, struct loss *loss);

/* Counts the loss at the sink's current line. */
void loss_note(const struct loss *loss, bool *has_total, struct sink *sink);
