/*
 * The layout of a flame chart, which keeps the order of the input: a node gets a new frame each
 * time that the input returns to it.
 *
 * If all weight has times, the chart has a clock. Idle time is then blank, and threads lie on
 * tracks, one above another. A chart that would have too many frames is cut into thin
 * slices, and within each slice equal stacks are merged.
 */
#pragma once

#include "common/io/notes.h"
#include "common/view/layout.h"

/* Call this in place of layout_init(). The tree must keep order, with moments sorted by time. */
void chart_init(struct layout *layout, const struct tree *tree, struct notes *notes);
