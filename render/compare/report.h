/* A judgement as a table, as a differential, and as the verdict of a gate. */
#pragma once

#include "common/view/table.h"
#include "render/compare/judge.h"

#define UNKNOWN_NOISE                                                                              \
    "The noise is not known, so nothing is significant: give several runs a side, files with a "   \
    "period, --countname=samples or --exact"

struct comparison {
    struct runs runs;
    struct judgement judgement;
    struct table_style style;
    bool lists_all;
};

void report_write_table(const struct comparison *comparison, struct output *output);

/* Scales the pool's BEFORE to as many runs as AFTER has, on as fast a machine, and writes it. */
void report_write_differential(struct comparison *comparison, struct output *output);

/* Names all that surely grew by over `percent`, and is false if any did. May refuse, and exit. */
bool report_passes_gate(const struct comparison *comparison, double percent);
