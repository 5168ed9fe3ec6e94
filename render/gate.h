/* A regression gate: --fail-above, which lets a CI job fail on a differential that has grown. */
#pragma once

#include "common/io/notes.h"
#include "common/view/table.h"

#define STATUS_OVER_LIMIT 3

/* Exits unless the input was a differential. `flag` is the option that needs one. */
void gate_require_differential(const struct tree *tree, struct notes *notes, const char *flag);

/*
 * Prints a message for the total, and for each function's self weight, that grew by over `percent`
 * of BEFORE's total, and is false if any did. Exits on damaged or empty input, since a gate that
 * passed on such input would hide every regression.
 */
bool gate_passes(const struct tree *tree, weight_t percent, const struct table_style *style,
                 struct notes *notes);
