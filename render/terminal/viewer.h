/* The state of the program between two keys, which draw.c shows and keys.c changes. */
#pragma once

#include "render/terminal/grid.h"

enum input_state {
    INPUT_WHOLE, /* it had ended before the screen opened */
    INPUT_LIVE,
    INPUT_ENDED,
};

struct viewer {
    struct scene scene;
    const char *input_name;
    const char *svg_path; /* or NULL */
    enum input_state input_state;
    bool has_notes; /* on the input, which are printed at the end */

    bool is_typing; /* a search */
    bool shows_help;
    bool wants_to_quit;
    struct buffer status; /* the answer to the last key */

    /* What was drawn last. The graph and the table have `height` rows from `top` on. */
    struct grid grid;
    int top;
    int height;
    int table_left;   /* the number of columns, if there is no table */
    int lowest_row;   /* of the grid's that are in sight */
    size_t first_row; /* of the table's that are in sight */
};

void viewer_draw(struct viewer *viewer);

/* Acts on the keys that have come, and draws the result. */
void viewer_take_keys(struct viewer *viewer);

/* Writes the view as an SVG, and says in the status how that went. */
void viewer_save(struct viewer *viewer);
