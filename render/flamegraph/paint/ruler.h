/* The times under a flame chart that has a clock, in the picture. */
#pragma once

#include "render/flamegraph/graph.h"

struct time_unit {
    double ns;
    const char *name;
};

/* The largest that this length of time holds. */
const struct time_unit *time_unit_for(double ns);

/* `bottom` is where the frames end, in pixels. */
void ruler_write(const struct graph *graph, double bottom, struct buffer *out);
