/* The frames of a graph from left to right, with their weights. */
#pragma once

#include "common/profile/tree.h"
#include "render/flamegraph/settings.h"

struct placed_frame {
    uint32_t parent; /* the root is its own */
    uint32_t depth;
    uint32_t descendants;
    name_id name; /* NO_NAME for the root */
    weight_t self;
    weight_t total;
};

/* What a frame of a differential weighed in the first profile. */
struct before {
    weight_t self;
    weight_t total;
};

/* The rest of a frame's place in a flame chart that has a clock. */
struct slot {
    int64_t end;
    uint32_t lift; /* the rows that the tracks under its own take */
};

/* Each frame is followed by its descendants. Frame 0 is the root. */
struct layout {
    ARRAY(struct placed_frame) frames;
    ARRAY(struct before) before; /* empty unless it is a differential */
    ARRAY(weight_t) starts;      /* empty unless it is a flame chart; as layout_width() counts */
    ARRAY(struct slot) slots;    /* empty unless it is a flame chart with a clock */
    uint32_t *moment_frames; /* the frame of each of the tree's moments; NULL with no time axis */
};

/* It starts empty. merged_place() or chart_place() fills it, and then it needs its totals. */
void layout_init(struct layout *layout, const struct tree *tree);
void layout_deinit(struct layout *layout);
void layout_sum_totals(struct layout *layout);

/* A frame is added after its parent, and weighed only by itself. */
uint32_t layout_add_frame(struct layout *layout, const struct tree *tree, uint32_t parent,
                          node_id node);
void layout_add_weight(struct layout *layout, uint32_t frame, weight_t before, weight_t after);

/* A weight, or with slots, ns. */
static inline weight_t layout_width(const struct layout *layout, size_t index)
{
    return layout->slots.count
               ? (weight_t)layout->slots.items[index].end - layout->starts.items[index]
               : layout->frames.items[index].total;
}

static inline uint32_t layout_row(const struct layout *layout, size_t index)
{
    uint32_t lift = layout->slots.count ? layout->slots.items[index].lift : 0;
    return layout->frames.items[index].depth + lift;
}

static inline struct before layout_before(const struct layout *layout, size_t frame)
{
    return layout->before.count ? layout->before.items[frame] : (struct before){0};
}
