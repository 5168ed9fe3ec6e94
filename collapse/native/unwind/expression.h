/* Evaluates the DWARF expressions in unwind tables: for PLTs, signals and realigned stacks. */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/native/unwind/registers.h"

/* 0 if the expression is malformed, or has an operation that is not known here. */
uint64_t expression_evaluate(const Dwarf_Op *operations, size_t count,
                             const struct registers *registers, struct stack_copy *stack);
