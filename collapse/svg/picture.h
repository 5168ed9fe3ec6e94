/*
 * The frames of a flame graph, and the stacks that they make. A frame's caption has its total, and
 * its caller is the frame that it touches in the next row towards the root.
 */
#pragma once

#include "common/input/sink.h"

struct drawn_frame {
    double left;
    double right;
    double y;
    double height;
    name_id name; /* NO_NAME if its caption was replaced, and gives no weight */
    weight_t total;
    bool is_root; /* "all" */

    /* For picture_fold(). */
    bool is_placed;
    stack_id stack;
    weight_t callees;
    double callees_right; /* where the last of them ends */
    bool has_gap;         /* between two of them */
};

struct picture {
    ARRAY(struct drawn_frame) frames; /* in the order of the file */

    /* What only flamegraph's pictures tell. */
    bool lists_callers_first;
    bool counts_undrawn;
    uint64_t undrawn;
    weight_t input_total; /* if --total has made the root wider than that, and otherwise 0 */
};

/* False if the picture has no root. */
bool picture_fold(struct picture *picture, struct sink *sink);
