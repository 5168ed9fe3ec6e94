/* A graph that is ready to be written: what the picture and the viewer's data are made from. */
#pragma once

#include "render/flamegraph/layout/layout.h"
#include "render/flamegraph/paint/module_hues.h"
#include "render/flamegraph/paint/nameattr.h"
#include "render/flamegraph/paint/palette.h"
#include "render/flamegraph/paint/palette_map.h"

struct graph {
    const struct flamegraph_settings *settings;
    const struct nameattr *attributes;
    struct palette_map *palette_map; /* NULL without --cp */
    const struct tree *tree;
    const struct names *names;
    struct layout layout;

    struct palette palette;         /* with what the options change in it */
    color_t *name_colors;           /* NO_COLOR until graph_name_color() is asked */
    weight_t *waiting;              /* of each frame's total, under --colors=wall; otherwise NULL */
    struct module_hues module_hues; /* under --colors=module */
    weight_t largest_change;
    struct buffer vanished; /* a sentence on the paths that only BEFORE has, if there are any */
};

/* In the very words of flamegraph.pl, since scripts look for them. */
#define NO_STACKS_MESSAGE "ERROR: No stack counts found"

/* The scale of --colordiffusion, from the narrowest frame to the widest. */
#define WIDTH_COLORS ((struct gradient){0xffeb78, 0xe63c23})

/* Under --colors=wall, a frame goes from the colour of its name to this as more of it waits. */
#define WAITING_COLOR 0x78aaff

/* Completes a graph whose first three fields are set. The tree must outlive it. */
void graph_init(struct graph *graph, const struct tree *tree, struct notes *notes);
void graph_deinit(struct graph *graph);

static inline const struct placed_frame *graph_frame(const struct graph *graph, size_t index)
{
    return &graph->layout.frames.items[index];
}

static inline bool graph_is_differential(const struct graph *graph)
{
    return graph->layout.before.count > 0;
}

/* Whether it is a flame chart whose width is time. */
static inline bool graph_has_clock(const struct graph *graph)
{
    return graph->layout.slots.count > 0;
}

const char *graph_title(const struct graph *graph);

/* Of the picture, in pixels. */
double graph_width(const struct graph *graph);

/* Whether a frame with this share of the whole passes --minwidth. */
bool graph_is_wide_enough(const struct graph *graph, weight_t part, weight_t whole);

/* As in the input. That of the root, NO_NAME, is empty. */
struct str graph_name(const struct graph *graph, name_id name);

color_t graph_name_color(struct graph *graph, name_id name);
color_t graph_frame_color(struct graph *graph, size_t index);

/* Adds "NAME (1,234 samples, 5.67%)" as XML text. */
void graph_add_caption(const struct graph *graph, size_t index, struct buffer *out);
