/*
 * A signal cuts a long transfer short, and many programs never expect that. Where it is certain
 * that the call would have gone on, this finds the call that does the next part of what is left:
 * for a blocking write to a pipe, a socket or a terminal, and for a read of random bytes or zeros.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct system_call {
    uint64_t number;
    uint64_t arguments[6];
};

/* `done` bytes of the thread's call have been transferred. False if nothing is to be added. */
bool transfer_find_rest(uint32_t tid, const struct system_call *call, uint64_t done,
                        struct system_call *rest);
