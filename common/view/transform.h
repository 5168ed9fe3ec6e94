/*
 * Transforms derive one call tree from another: hide, focus, reverse, cut, rename, group.
 *
 * Each initialises `into` and leaves `from` whole, so a viewer can keep one tree and derive views
 * from it again and again. A caller that no longer needs the input passes one tree as both, which
 * replaces it and spares a copy of its names and times.
 *
 * The result keeps the ids of the names, the order, the times, the units and a differential's two
 * weights. `matches` has a flag for each name. A stack that is left with no frame becomes
 * "[hidden]".
 *
 * Transforms compose. A function's callers, for instance, are select, then prune, then reverse.
 */
#pragma once

#include "common/io/notes.h"
#include "common/profile/frame.h"
#include "common/profile/tree.h"

/* Counts the stacks that transforms have dropped. Start it at zero; each transform adds to it. */
struct left_out {
    uint64_t stacks;
    weight_t weight;
    weight_t before;
    weight_t whole; /* both weights of all stacks, left out or not */
};

/* Keeps the stacks that have a matching frame or, if not `keeps_matches`, the others. */
void transform_select(struct tree *into, const struct tree *from, const bool *matches,
                      bool keeps_matches, struct left_out *left_out);

/* Keeps the stacks that weigh at least `least`, or at least `least_before` in BEFORE. */
void transform_select_heavy(struct tree *into, const struct tree *from, weight_t least,
                            weight_t least_before, struct left_out *left_out);

/* Keeps the weight that fell in the interval, and of a span its part inside. */
void transform_select_interval(struct tree *into, const struct tree *from, struct interval kept,
                               struct left_out *left_out);

/* Keeps the stacks whose outermost frame has this name. */
void transform_select_root(struct tree *into, const struct tree *from, struct str name);

/* Keeps the stacks whose outermost frame matches, and takes that frame off them. */
void transform_remove_roots(struct tree *into, const struct tree *from, const bool *matches);

enum focus_root {
    FOCUS_OUTERMOST,
    FOCUS_INNERMOST,
};

/* Keeps the stacks that have a matching frame, and makes one such frame the root of each. */
void transform_focus(struct tree *into, const struct tree *from, const bool *matches,
                     enum focus_root root, struct left_out *left_out);

void transform_add_root(struct tree *into, const struct tree *from, struct str name);
void transform_reverse(struct tree *into, const struct tree *from);

/* The part of a reversed tree that can be seen. Zeroed, it is the whole. */
struct sight {
    weight_t least;       /* what stands on a lighter frame is too narrow */
    name_list leaves;     /* if there are any, stacks that end in other functions are off screen */
    bool reaches_matches; /* the way to each stack's first match is in sight too */
};

/*
 * Reverses, but ends each stack where it goes out of sight. Reversed stacks share few frames, so
 * this saves most of them. A stack that ends before its first match gets that as one more frame,
 * which keeps the matched shares right. `matches` may be NULL.
 */
void transform_reverse_in_sight(struct tree *into, const struct tree *from, struct sight sight,
                                const bool *matches);

/* Exchanges a differential's BEFORE and AFTER. */
void transform_swap_sides(struct tree *into, const struct tree *from);

/*
 * These four remove frames, whose weight goes to the nearest caller that stays: the frames that
 * match, what those call, each frame that is named like its caller, and those past a depth.
 */
void transform_hide(struct tree *into, const struct tree *from, const bool *matches);
void transform_prune(struct tree *into, const struct tree *from, const bool *matches);
void transform_merge_recursion(struct tree *into, const struct tree *from);
void transform_limit_depth(struct tree *into, const struct tree *from, uint64_t depth);

/* Adds a frame's new text to the empty `out`. Adding nothing hides the frame. */
typedef void frame_renamer(void *context, struct str text, struct buffer *out);

/* Calls `rename` once for each name. */
void transform_rename(struct tree *into, const struct tree *from, frame_renamer *rename,
                      void *context);

/* Names each frame as frame_print_short() does. */
void transform_shorten_names(struct tree *into, const struct tree *from);

/*
 * Names each frame by that part, and makes neighbours in one file or module one frame. Adds a note
 * if no function has the part.
 */
void transform_group(struct tree *into, const struct tree *from, enum frame_part part,
                     struct notes *notes);

/* Makes "f_[k]:a.c:3" into "f:a.c:3_[k]". Colours and labels look for a mark only at the end. */
void transform_move_marks_last(struct tree *into, const struct tree *from);

/* Gives each frame after a "--" the mark _[w]. */
void transform_mark_wakers(struct tree *into, const struct tree *from);
