/* A regression gate: --fail-above, which lets a CI job fail on a differential that has grown. */
#pragma once

#include "common/io/notes.h"
#include "common/view/table.h"

#define STATUS_OVER_LIMIT 3

/* Where --fail-above was not given. */
#define GATE_NO_LIMIT WEIGHT_OVERFLOW

/* An option's setter for "5%", in a weight_t. */
bool gate_set_percent(void *field, const char *value, struct buffer *error);

/* Prints "over the limit: SUBJECT went 1,000 -> 1,200 (+200)", and then `reason`. */
void gate_report(struct str subject, const weight_t *weights, const char *reason,
                 const struct table_style *style);

/* Exits unless the input was a differential. `flag` is the option that needs one. */
void gate_require_differential(const struct tree *tree, struct notes *notes, const char *flag);

/*
 * Prints a message for the total, and for each function's self weight, that grew by over `percent`
 * of BEFORE's total, and is false if any did. Exits on damaged or empty input, since a gate that
 * passed on such input would hide every regression.
 */
bool gate_passes(const struct tree *tree, weight_t percent, const struct table_style *style,
                 struct notes *notes);
