/* Shortens names that do not fit, in the same order as labels.js in flamegraph's viewer. */
#pragma once

#include "common/base/buffer.h"

/*
 * Adds a frame's name, without its mark, in at most that many columns. It loses its arguments
 * first, then its source and module, its namespace and its class, and at last its end:
 *
 *     std::vector<int>::push_back   std::vector::push_back   ..vector::push_back   push_b..
 */
void label_add(struct buffer *out, struct str name, size_t columns);
