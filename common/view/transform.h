/*
 * What reshapes a call tree, for the filter and the renderers alike. Each function replaces the
 * tree with its result, which keeps the order, the times, the units and a differential's two
 * weights. `matches` has a flag for each name. A stack that is left with no frame becomes
 * "[hidden]".
 */
#pragma once

#include "common/io/notes.h"
#include "common/profile/frame.h"
#include "common/profile/tree.h"

/* The stacks that were left out. A function that takes one adds to it. */
struct loss {
    uint64_t stacks;
    weight_t weight;
    weight_t before;
    weight_t whole; /* both weights of all stacks, left out or not */
};

/* Keeps the stacks that have a matching frame or, if not `keeps_matches`, the others. */
void tree_select(struct tree *tree, const bool *matches, bool keeps_matches, struct loss *loss);

/* Keeps the stacks that weigh at least `least`, or at least `least_before` in BEFORE. */
void tree_select_heavy(struct tree *tree, weight_t least, weight_t least_before, struct loss *loss);

enum focus_root {
    FOCUS_OUTERMOST,
    FOCUS_INNERMOST,
};

/* Keeps the stacks that have a matching frame, and makes one such frame the root of each. */
void tree_focus(struct tree *tree, const bool *matches, enum focus_root root, struct loss *loss);

/* Keeps the stacks whose root frame matches, without that frame. */
void tree_remove_roots(struct tree *tree, const bool *matches);

void tree_add_root(struct tree *tree, struct str name);

/* These four remove frames, and the weight goes to the nearest caller that stays. */
void tree_hide(struct tree *tree, const bool *matches);
void tree_prune(struct tree *tree, const bool *matches);
void tree_merge_recursion(struct tree *tree);
void tree_limit_depth(struct tree *tree, uint64_t depth);

/* Adds a frame's new text to the empty `out`. Adding nothing hides the frame. */
typedef void frame_renamer(void *context, struct str text, struct buffer *out);

/* Calls `rename` once for each name. */
void tree_rename(struct tree *tree, frame_renamer *rename, void *context);

/*
 * Names each frame by that part, and makes neighbours in one file or module one frame. Notes it if
 * no function has the part.
 */
void tree_group(struct tree *tree, enum frame_part part, struct notes *notes);

void tree_shorten_names(struct tree *tree);
void tree_reverse(struct tree *tree);

/* Gives each frame after a "--" the mark _[w]. */
void tree_mark_wakers(struct tree *tree);
