/* folded-filter's options, each of which is a step from one call tree to the next. */
#pragma once

#include "common/base/pattern.h"
#include "common/cli/options.h"
#include "common/profile/moments.h"
#include "common/profile/time_range.h"

enum step_kind {
    STEP_KEEP,
    STEP_DROP,
    STEP_HIDE,
    STEP_FOCUS,
    STEP_PRUNE,
    STEP_REPLACE,
    STEP_RECURSIVE,
    STEP_REVERSE,
    STEP_MAX_DEPTH,
    STEP_MIN_WEIGHT,
    STEP_BY_FILE,
    STEP_GROUP,
    STEP_SHORT,
    STEP_SINCE,
    STEP_UNTIL,
};

struct filter_step {
    enum step_kind kind;
    const char *argument; /* as it was typed, or NULL; for --by-file, the file's name */

    struct pattern *pattern;
    struct buffer replacement; /* as pattern_replace() takes it */
    bool replaces_all;
    uint64_t depth;
    weight_t least;
    bool least_is_percent;
    enum frame_part part;
    struct time_bound bound;
    struct interval extent; /* of the input, whatever earlier steps have left of it */
};

/* Row N is the option of kind N. The values stay in the command line's `uses`, in their order. */
extern const struct option filter_step_options[];

/* Fills the step, or adds to `error` why it cannot. Either way, the caller deinits the step. */
bool filter_step_init(struct filter_step *step, enum step_kind kind, const char *argument,
                      struct buffer *error);
void filter_step_deinit(struct filter_step *step);

/* Replaces the tree with the step's result, and adds to `loss`. */
void filter_apply(struct filter_step *step, struct tree *tree, struct loss *loss,
                  struct notes *notes);
