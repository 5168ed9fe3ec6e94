/*
 * The colour of each frame of a layout: by its name under a palette, by its module, by its width,
 * by how much of it waits, or in a differential by its change. flamegraph's viewer does the same in
 * JavaScript.
 */
#pragma once

#include "common/view/layout.h"
#include "common/view/palette.h"

/* From the narrowest frame to the widest. */
#define WIDTH_COLORS ((struct gradient){0xffeb78, 0xe63c23})

/* Under PALETTE_WALL, a frame goes from the colour of its name to this as more of it waits. */
#define WAITING_COLOR 0x78aaff

/* Of a change that chance explains. */
#define NOISE_COLOR 0xd0d0d0

struct color_scheme {
    enum palette_name palette;
    enum shading shading;
    bool by_width;
    bool negate;             /* swaps the hues of a differential */
    bool by_total_change;    /* a differential's frame counts all that it calls */
    struct color_map *fixed; /* colours that names must keep, or NULL; it gains new names */
};

struct module_hue {
    struct str module;
    weight_t area; /* the sum of its frames' totals */
    struct gradient hue;
};

struct legend_entry {
    color_t color;
    struct str meaning;
    bool is_module;
};

struct coloring {
    struct color_scheme scheme;
    const struct layout *layout;
    struct palette palette;
    color_t *name_colors;    /* a cache by name_id, with the root last; NO_COLOR if unset */
    weight_t largest_change; /* of any frame in a differential, beyond noise */
    weight_t *waiting;       /* under PALETTE_WALL, the part of each frame's total that waits */
    bool shades_wakers;      /* the profile has waits with their wakers */
    ARRAY(struct legend_entry) legend;

    /* Under PALETTE_MODULE. Hues are given out by area, so that the largest modules differ most. */
    ARRAY(struct module_hue) modules; /* the largest first */
    struct names module_names;        /* an id is a place in `modules` */
};

/* The layout must outlive the coloring. */
void coloring_init(struct coloring *coloring, const struct layout *layout,
                   struct color_scheme scheme);
void coloring_deinit(struct coloring *coloring);

/* NO_NAME is the root. */
color_t coloring_of_name(struct coloring *coloring, name_id name);
color_t coloring_of_frame(struct coloring *coloring, size_t index);
