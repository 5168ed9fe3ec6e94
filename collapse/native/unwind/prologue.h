/*
 * Reads how an x86-64 function has set up its frame. /proc tells no frame pointer of a waiting
 * thread, and that then has to be worked out from the stack pointer:
 *
 *     push %rbp; mov %rsp,%rbp; push %rbx; sub $0x28,%rsp
 */
#pragma once

#include "common/base/str.h"

struct prologue {
    size_t place;    /* of the `mov` */
    uint64_t locals; /* what the `sub` has taken */
};

/* Finds the last prologue before a place in a file's bytes. */
bool prologue_find(struct str file, size_t place, struct prologue *prologue);

/* Whether the instruction that ends at `place` calls that function by its address. */
bool prologue_is_called_at(const struct prologue *prologue, struct str file, size_t place);
