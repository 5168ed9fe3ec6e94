/* Numbers as people read them. flamegraph's viewer has the same formats in JavaScript. */
#pragma once

#include "common/profile/units.h"
#include "common/profile/weight.h"

/* The unit with this name, if it is one of ns to s or B to PiB. The name may be NULL. */
const struct unit *number_scaled_unit(const char *name);

/* Adds "55.8 ms" or "1.5 KiB" in a unit that is scaled, and otherwise "1,234.5" with no unit. */
void number_add_weight(struct buffer *out, weight_t weight, const char *unit_name);

/* Adds the weight times the factor, as "1,234.5". */
void number_add_product(struct buffer *out, weight_t weight, double factor);

/* Adds "5.67", the part as a percentage of the whole, with no percent sign. */
void number_add_percent(struct buffer *out, weight_t part, weight_t whole);

/* Adds "+", "-" or nothing for the change from `before` to `after`, and returns its size. */
weight_t number_add_sign(struct buffer *out, weight_t before, weight_t after);

/* The largest unit, from ns to days, that fits into this length of time. */
const struct unit *number_time_unit(double ns);
