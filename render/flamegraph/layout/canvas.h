/* The picture in pixels. The margins are flamegraph.pl's, so a graph fits where its graph did. */
#pragma once

#include "render/flamegraph/layout/graph.h"

struct box {
    double x;
    double y;
    double width;
    double height;
};

struct canvas {
    const struct graph *graph;
    double width;
    double height;
    double top; /* of the highest row */
    uint32_t rows;
    visible_list frames; /* those that pass --minwidth */
};

void canvas_init(struct canvas *canvas, const struct graph *graph);
void canvas_deinit(struct canvas *canvas);

struct box canvas_box(const struct canvas *canvas, struct visible_frame frame);
