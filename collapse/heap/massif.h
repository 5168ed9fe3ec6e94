/*
 * The snapshots of valgrind's massif, of which only the peak is folded. A snapshot's tree is upside
 * down: below a function stand its callers.
 *
 *     heap_tree=peak
 *     n2: 9900016 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 *      n1: 9900000 0x109166: cache_fill (leak.c:9)
 *       n0: 9900000 0x109210: main (leak.c:34)
 *      n0: 16 in 2 places, all below massif's threshold (1.00%)
 */
#pragma once

#include "collapse/heap/stacks.h"

struct massif_snapshot {
    sample_list samples;
    weight_t bytes;
    bool is_peak;
};

/* Empty when zeroed, but for `stacks`. */
struct massif {
    struct heap_stacks *stacks;
    struct massif_snapshot open;
    struct massif_snapshot best;
    struct frame_list path; /* from the allocation to the last node; the tree's root has no frame */
    weight_list rests;      /* for the root and each of those, the bytes that no caller has yet */
};

void massif_begin_snapshot(struct massif *massif, bool is_peak);
void massif_add_node(struct massif *massif, size_t depth, weight_t bytes, name_id name,
                     bool has_callers);

/* Folds the peak, and leaves `massif` empty. */
void massif_finish(struct massif *massif);
