/* The layout of a flame chart: a node gets a new frame each time that the input returns to it. */
#pragma once

#include "common/io/notes.h"
#include "render/flamegraph/layout/layout.h"

/* The chart has a clock if all the weight has times. The moments must be in the order of time. */
void chart_place(struct layout *layout, const struct tree *tree, struct notes *notes);
