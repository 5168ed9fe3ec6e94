/* folded-filter's options, each of which is a step from one call tree to the next. */
#pragma once

#include "common/base/pattern.h"
#include "common/cli/options.h"
#include "common/profile/time_range.h"
#include "common/view/transform.h"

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

    struct left_out left_out; /* by all runs of the step */
};

/* Indexed by enum step_kind. Order matters, so main.c reads them from command_line.uses. */
extern const struct option filter_step_options[];

/* Fills the step, or adds to `error` why it cannot. Either way, the caller deinits the step. */
bool filter_step_init(struct filter_step *step, enum step_kind kind, const char *argument,
                      struct buffer *error);
void filter_step_deinit(struct filter_step *step);

/*
 * Replaces the tree with the result of the steps, in their order. Returns NULL, or the step that
 * failed, with the reason in `error`.
 */
const struct filter_step *filter_apply(struct filter_step *steps, size_t count, struct tree *tree,
                                       struct notes *notes, struct buffer *error);
