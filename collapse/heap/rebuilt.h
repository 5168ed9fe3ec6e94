/*
 * Tells from a stack that a binary is not the one that ran. A .heap file has no build ids, a pipe
 * or a copy loses its date, and a rebuilt program often gets its old inode. But a rebuild moves
 * code, so the stack's return addresses no longer fit the calls in the file.
 */
#pragma once

#include "collapse/native/machine.h"

/* Adds the label of each module that these return addresses, innermost first, do not fit. */
void find_rebuilt_files(struct machine *machine, const struct maps *maps, const uint64_t *addresses,
                        size_t depth, struct names *rebuilt);
