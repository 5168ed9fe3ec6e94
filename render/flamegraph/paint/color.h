/* Colours, and the ranges between two of them. */
#pragma once

#include "common/base/buffer.h"

typedef uint32_t color_t; /* 0xRRGGBB */

#define NO_COLOR UINT32_MAX
#define COLOR_BLACK 0x000000
#define COLOR_WHITE 0xffffff

struct gradient {
    color_t from;
    color_t to;
};

/* clang-format off */
#define BACKGROUND_YELLOW {0xeeeeee, 0xeeeeb0}
#define BACKGROUND_BLUE {0xeeeeee, 0xe0e0ff}
#define BACKGROUND_GREEN {0xeef2ee, 0xe0ffe0}
#define BACKGROUND_GREY {0xf8f8f8, 0xe8e8e8}
/* clang-format on */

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
