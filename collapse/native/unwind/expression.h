/* The DWARF expressions that unwind tables use: for PLTs, signal frames and realigned stacks. */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/native/unwind/registers.h"
#include "collapse/native/unwind/stack_copy.h"

/* 0 if it is malformed, or has an operation that is not known here. */
uint64_t expression_evaluate(const Dwarf_Op *operations, size_t count,
                             const struct registers *registers, struct stack_copy *stack);
