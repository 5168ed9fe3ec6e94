/* The names that the viewer gets: those of its frames, and what it can group or shorten them to. */
#pragma once

#include "render/flamegraph/graph.h"

#define ROOT_LINE 0
#define OMITTED_LINE 1

struct embedded_name {
    struct str text;
    uint32_t id; /* as in struct renamings; the first two lines have none */
};

struct embedded_names {
    ARRAY(struct embedded_name) lines; /* the root, omitted frames, then the others in byte order */
    uint32_t *line_of;                 /* by id; 0 for a name that is not needed */
    ARRAY(const struct renaming *) renamings; /* only those that tell something of these frames */
};

/* `is_kept` flags the frames that the viewer gets. */
void embedded_names_init(struct embedded_names *names, struct graph *graph, const bool *is_kept);
void embedded_names_deinit(struct embedded_names *names);

/* Both add numbers, as embed.h describes them. */
void embedded_names_add_renamings(const struct embedded_names *names, struct buffer *out);
void embedded_names_add_colors(const struct embedded_names *names, struct graph *graph,
                               struct buffer *out);
