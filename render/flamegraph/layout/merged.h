/* The layout of a flame graph: one frame for each node, and siblings sorted. */
#pragma once

#include "render/flamegraph/layout/layout.h"

void merged_place(struct layout *layout, const struct tree *tree, enum sort_order order);
