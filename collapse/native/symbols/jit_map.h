/* /tmp/perf-PID.map, in which a JIT names the code that it generates. */
#pragma once

#include "collapse/native/symbols/table.h"

/* Fills the table, whose names then point into the text. */
void jit_map_parse(struct buffer *text, struct symbol_table *table);
