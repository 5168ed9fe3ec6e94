/* Colours, and the ranges between two of them. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/names.h"

typedef uint32_t color_t; /* 0xRRGGBB */

#define NO_COLOR UINT32_MAX
#define COLOR_BLACK 0x000000
#define COLOR_WHITE 0xffffff

struct gradient {
    color_t from;
    color_t to;
};

/* A share of 0 gives `from`, and 1 gives `to`. */
color_t color_blend(struct gradient gradient, double share);

/* By HSL, with the hue in turns and the others from 0 to 1. */
color_t color_from_hsl(double hue, double saturation, double lightness);

/* Whether light text reads better on it than dark. */
bool color_is_dark(color_t color);

/* "#e600e6" or "rgb(230, 0, 230)". */
bool color_parse(struct str text, color_t *color);

/* Adds "rgb(230,0,230)". */
void color_print(struct buffer *out, color_t color);

/* The colours that some names must keep. Empty when zeroed. */
struct color_map {
    struct names names;
    ARRAY(color_t) colors; /* by the name's id */
};

/* The colour that the name has in the map. A new name is added with the one that is offered. */
color_t color_map_settle(struct color_map *map, struct str name, color_t offered);
