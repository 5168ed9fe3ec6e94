/* Counts the weight that ends in frames with no symbol, for a note on where most of it lies. */
#pragma once

#include "collapse/perf/stage/naming.h"
#include "common/base/memo.h"

struct unnamed_module {
    name_id name;
    weight_t weight;
};

/* Empty when zeroed. */
struct unnamed {
    weight_t all; /* with a symbol or without */
    weight_t missing;
    MEMO(struct unnamed_module) modules;
};

/* Leaves it empty. */
void unnamed_deinit(struct unnamed *unnamed);

/* Counts any sample, by the traits of its innermost frame. */
void unnamed_count(struct unnamed *unnamed, struct frame_traits leaf, weight_t weight);

/* If over half of the weight has no symbol, says so, and how to get the symbols. */
void unnamed_add_note(struct unnamed *unnamed, struct sink *sink);
