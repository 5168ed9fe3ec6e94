/* The classic picture: all that is seen where scripts do not run. */
#pragma once

#include "common/io/output.h"
#include "render/flamegraph/graph.h"

struct drawn_frame {
    uint32_t index;
    color_t color;
    weight_t start; /* in the unit of layout_width() */
};

/* In pixels. The margins are flamegraph.pl's, so that a graph fits where its graph did. */
struct picture {
    double width;
    double height;
    double top; /* of the highest row */
    uint32_t rows;
    ARRAY(struct drawn_frame) frames; /* those that are wide enough */
};

void picture_init(struct picture *picture, struct graph *graph);
void picture_deinit(struct picture *picture);

/* Writes the headings and the frames, or with a message if there are no frames. */
void picture_write(const struct graph *graph, const struct picture *picture, struct output *output);
