/*
 * Finds the addresses of a sample's stack, with no names yet. They come from the chain that the
 * kernel recorded, from the CPU's branch records, or from unwinding the sample's copy of the stack.
 */
#pragma once

#include "collapse/native/machine.h"
#include "collapse/perf/records/record.h"

/* The addresses of a stack that lie in one address space: the kernel's or the process's. */
struct chain_part {
    struct str addresses; /* words, innermost first */
    const struct maps *maps;
    bool is_unwound;  /* from a copy of the stack */
    bool has_returns; /* all but the first are return addresses, and so lie after their calls */
};

/* What has been wrong with the chains so far. */
struct chain_counts {
    uint64_t by_frame_pointer;
    uint64_t without_callers; /* of the chains by frame pointer */
    uint64_t broken;
    uint64_t unwound;
    uint64_t stuck;       /* unwound chains that end at a frame whose caller cannot be found */
    uint64_t cut;         /* those that end with the copy */
    size_t cut_copy_size; /* the bytes of stack that were too few */
};

/* Empty with only the machine set. */
struct callchain {
    struct machine *machine;
    ARRAY(struct chain_part) parts; /* innermost first; valid as long as the record */
    struct buffer addresses;        /* of a part that the record does not have in one piece */
    struct chain_counts counts;
};

void callchain_deinit(struct callchain *chain);

/* Replaces the parts with a sample's. False if stacks of its architecture cannot be unwound. */
bool callchain_read_sample(struct callchain *chain, const struct sample_record *sample,
                           const struct perf_event_attr *event, const struct maps *process);

/* Replaces the parts with a deferred chain's. */
void callchain_read_deferred(struct callchain *chain, const struct chain_record *deferred,
                             const struct maps *process);

/* After the last sample: says how many stacks are not whole, and how to record whole ones. */
void callchain_add_notes(const struct callchain *chain, struct notes *notes, struct location at);
