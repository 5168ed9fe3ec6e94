/*
 * The frames of a flame graph from left to right, with their weights. A layout knows no pixels and
 * no cells: widths are weights, or ns in a flame chart that has a clock (see chart.h).
 */
#pragma once

#include "common/profile/tree.h"

/* The order of a frame's children. */
enum sort_order {
    SORT_NAME,
    SORT_WEIGHT,       /* the heaviest first, and equals by name */
    SORT_BOTH_WEIGHTS, /* the same, but in a differential, equals first go by BEFORE */
};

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

/* Where a frame ends in a flame chart that has a clock, and how high its track lies. */
struct slot {
    int64_t end;
    uint32_t lift; /* the rows that the tracks under its own take */
};

/* Each frame is followed by its descendants. Frame 0 is the root. */
struct layout {
    const struct tree *tree;
    enum sort_order order;
    ARRAY(struct placed_frame) frames;
    ARRAY(struct before) before; /* empty unless it is a differential */
    ARRAY(weight_t) starts;      /* empty unless it is a flame chart */
    ARRAY(struct slot) slots;    /* empty unless it is a flame chart with a clock */
    uint32_t *moment_frames; /* the frame of each of the tree's moments; NULL with no time axis */
};

/* Gives each node that has weight one frame. The tree must outlive the layout. */
void layout_init(struct layout *layout, const struct tree *tree, enum sort_order order);
void layout_deinit(struct layout *layout);

/* The steps by which chart.c builds a layout: add frames depth first, weigh them, then sum. */
uint32_t layout_add_frame(struct layout *layout, uint32_t parent, node_id node);
void layout_add_weight(struct layout *layout, uint32_t frame, weight_t before, weight_t after);
void layout_sum_totals(struct layout *layout);

/* Widens the root to `total`, with the new room at its right. False if it weighs more already. */
bool layout_widen(struct layout *layout, weight_t total);

/* The weight in BEFORE of the stacks whose last frame has no width. */
weight_t layout_vanished(const struct layout *layout);

/* A frame is shown if it takes `least` of a graph that is `full` wide, in pixels or any measure. */
struct width_limit {
    double least;
    double full;
};

static inline bool width_limit_admits(struct width_limit limit, weight_t part, weight_t whole)
{
    return part && (double)part * limit.full / (double)whole >= limit.least;
}

struct visible_frame {
    uint32_t index;
    weight_t start; /* from the left edge, in the unit of layout_width() */
};

typedef ARRAY(struct visible_frame) visible_list;

/* The frame `zoomed`, at full width, and its descendants that pass the limit. Caller deinits. */
visible_list layout_find_visible(const struct layout *layout, uint32_t zoomed,
                                 struct width_limit limit);

/* The frame's total weight, or in a flame chart with a clock its length in ns. */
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
