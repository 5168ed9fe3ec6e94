/*
 * A call tree, laid out in pixels and coloured as the options say. paint/ draws the picture from
 * it, and embed/ makes the viewer's data. The margins are flamegraph.pl's, so a graph fits where
 * that script's graph did.
 */
#pragma once

#include "common/view/caption.h"
#include "common/view/coloring.h"
#include "render/flamegraph/settings.h"
#include "render/flamegraph/side_files.h"

struct graph {
    const struct flamegraph_settings *settings;
    const struct nameattr *attributes;
    const struct tree *tree;
    struct layout layout;
    weight_t input_total; /* less than the root's under --total */
    struct coloring coloring;
    struct caption caption; /* with what --title and --subtitle say in place of the account */
    struct buffer vanished; /* a sentence on the paths that only BEFORE has, if there are any */

    struct width_limit min_width;
    visible_list visible; /* the frames that pass `min_width` */
    uint32_t rows;
    double width;
    double height;
    double top; /* of the highest row */
};

struct box {
    double x;
    double y;
    double width;
    double height;
};

/* Applies the options that change stacks: --base, --reverse and --colors=chain. */
void graph_reshape(struct tree *tree, const struct flamegraph_settings *settings,
                   struct notes *notes);

/* The reshaped tree, the settings and the files must outlive the graph, which must not move. */
void graph_init(struct graph *graph, const struct tree *tree,
                const struct flamegraph_settings *settings, struct side_files *files,
                struct notes *notes);
void graph_deinit(struct graph *graph);

static inline const struct placed_frame *graph_frame(const struct graph *graph, size_t index)
{
    return &graph->layout.frames.items[index];
}

static inline bool graph_is_differential(const struct graph *graph)
{
    return graph->tree->is_differential;
}

/* Whether it is a flame chart whose width is time. */
static inline bool graph_has_clock(const struct graph *graph)
{
    return graph->layout.slots.count > 0;
}

/* As in the input. The root's name, NO_NAME, is empty. */
static inline struct str graph_name(const struct graph *graph, name_id name)
{
    return name == NO_NAME ? STR("") : names_text(&graph->tree->names, name);
}

struct box graph_box(const struct graph *graph, struct visible_frame frame);
