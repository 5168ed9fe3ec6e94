/* Chooses the frames that the viewer gets: all, but for an explicit --minwidth and a limit. */
#pragma once

#include "render/flamegraph/graph.h"

struct cut {
    bool *is_kept;      /* by frame; a kept frame's parent is kept too */
    uint32_t *places;   /* by frame: which of the viewer's frames has its weight */
    struct buffer note; /* a sentence on what was cut, if anything was */
};

/* True only if that is sure before the layout. A flame chart may have more frames than nodes. */
bool cut_will_keep_all(const struct flamegraph_settings *settings, const struct tree *tree);

void cut_init(struct cut *cut, const struct graph *graph, struct notes *notes);
void cut_deinit(struct cut *cut);
