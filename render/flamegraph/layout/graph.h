/* A call tree, laid out and coloured as the options say. The picture and the viewer come from it.
 */
#pragma once

#include "common/view/coloring.h"
#include "render/flamegraph/nameattr.h"
#include "render/flamegraph/palette_map.h"
#include "render/flamegraph/settings.h"

/* What the files of --nameattr and --cp hold. Empty when zeroed. */
struct side_files {
    struct nameattr attributes;
    struct palette_map palette_map; /* gains the colours of new names */
};

struct graph {
    const struct flamegraph_settings *settings;
    const struct nameattr *attributes;
    const struct tree *tree;
    struct layout layout;
    struct coloring coloring;
    struct width_limit min_width;
    struct buffer vanished; /* a sentence on the paths that only BEFORE has, if there are any */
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

const char *graph_title(const struct graph *graph);
