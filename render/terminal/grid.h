/*
 * A scene's frames as runs of cells. Siblings that are each narrower than a cell form one band,
 * which gets a cell however little it weighs.
 */
#pragma once

#include "render/terminal/scene.h"

struct cell_box {
    struct place place;
    weight_t start; /* from the zoom's left edge */
    int row;        /* 0 is the root or the chosen function, whose callers are below 0 */
    int left;
    int right;
    bool is_ancestor; /* of the zoom */
    bool is_covered;  /* its last cell shows the band that follows */
};

/* The boxes of a row lie together, from left to right. Empty when zeroed. */
struct grid {
    const struct scene *scene;
    int columns;
    double scale; /* cells for a unit of weight, in the pane that is being filled */
    ARRAY(struct cell_box) boxes;
    int lowest_row;
    int highest_row;
};

void grid_fill(struct grid *grid, const struct scene *scene, int columns);

/* The box of the place, or else that of its band or of its nearest caller. */
const struct cell_box *grid_find(const struct grid *grid, struct place place);

/* The first box of the row that shows in one of these columns, or NULL. */
const struct cell_box *grid_at(const struct grid *grid, int row, int left, int right);
