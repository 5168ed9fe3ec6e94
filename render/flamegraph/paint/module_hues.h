/* --colors=module: a hue for each module, given out by weight so that the heaviest differ most. */
#pragma once

#include "render/flamegraph/layout/layout.h"
#include "render/flamegraph/paint/color.h"

/* A legend names no more, since later hues come close to earlier ones. */
#define MAX_LEGEND_MODULES 10

struct module_hue {
    struct str module;
    weight_t area; /* the sum of its frames' totals */
    struct gradient hue;
};

/* Empty when zeroed. */
struct module_hues {
    struct names modules;
    ARRAY(struct module_hue) ranked; /* the one that covers most of the graph first */
    uint32_t *ranks;                 /* by the module's id */
};

void module_hues_init(struct module_hues *hues, const struct layout *layout,
                      const struct names *names);
void module_hues_deinit(struct module_hues *hues);

/* NULL if the frame names no module. */
const struct module_hue *module_hues_find(const struct module_hues *hues, struct str frame);
