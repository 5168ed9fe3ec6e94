#include "render/flamegraph/layout/layout.h"

void layout_init(struct layout *layout, const struct tree *tree)
{
    *layout = (struct layout){0};
    array_reserve_to_fill(&layout->frames, tree_size(tree));
}

void layout_deinit(struct layout *layout)
{
    array_deinit(&layout->frames);
    array_deinit(&layout->before);
    array_deinit(&layout->starts);
    array_deinit(&layout->slots);
    free(layout->moment_frames);
}

uint32_t layout_add_frame(struct layout *layout, const struct tree *tree, uint32_t parent,
                          node_id node)
{
    uint32_t depth = node == TREE_ROOT ? 0 : layout->frames.items[parent].depth + 1;
    array_push(&layout->frames, {.parent = parent, .depth = depth, .name = tree_name(tree, node)});
    if (tree->is_differential)
        array_push(&layout->before, {0});
    return (uint32_t)(layout->frames.count - 1);
}

/* Sums may pass WEIGHT_OVERFLOW here, but 2^32 weights cannot wrap around. */
void layout_add_weight(struct layout *layout, uint32_t frame, weight_t before, weight_t after)
{
    struct placed_frame *weighed = &layout->frames.items[frame];
    weighed->total = weighed->self += after;
    if (layout->before.count) {
        struct before *earlier = &layout->before.items[frame];
        earlier->total = earlier->self += before;
    }
}

void layout_sum_totals(struct layout *layout)
{
    struct placed_frame *frames = layout->frames.items;
    struct before *before = layout->before.items;
    for (size_t i = layout->frames.count; i-- > 1;) {
        uint32_t parent = frames[i].parent;
        frames[parent].descendants += frames[i].descendants + 1;
        frames[parent].total += frames[i].total;
        if (layout->before.count)
            before[parent].total += before[i].total;
    }
}
