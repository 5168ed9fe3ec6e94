#include "render/flamegraph/layout/chart.h"

#include "render/flamegraph/layout/tracks.h"

#define NOT_OPEN UINT32_MAX

/* The stack that the chart has come to. */
struct cursor {
    struct layout *layout;
    const struct tree *tree;
    node_id current;
    uint32_t *open_frames; /* by node */
    ARRAY(node_id) entered;
};

static struct cursor cursor_at_root(struct layout *layout, const struct tree *tree)
{
    uint32_t *open_frames = memory_new(tree_size(tree), sizeof *open_frames);
    memset(open_frames, 0xff, tree_size(tree) * sizeof *open_frames);
    open_frames[TREE_ROOT] = layout_add_frame(layout, tree, 0, TREE_ROOT);
    array_push(&layout->starts, 0);
    return (struct cursor){layout, tree, TREE_ROOT, .open_frames = open_frames};
}

static void cursor_deinit(struct cursor *cursor)
{
    array_deinit(&cursor->entered);
    free(cursor->open_frames);
}

/* Closes the frames that the stack does not have, opens its new ones, and returns its last. */
static uint32_t move_to(struct cursor *cursor, node_id leaf, weight_t start)
{
    const struct tree *tree = cursor->tree;
    uint32_t *open_frames = cursor->open_frames;
    node_id shared = leaf;
    for (; open_frames[shared] == NOT_OPEN; shared = tree_parent(tree, shared))
        array_push(&cursor->entered, shared);
    for (node_id node = cursor->current; node != shared; node = tree_parent(tree, node))
        open_frames[node] = NOT_OPEN;

    uint32_t frame = open_frames[shared];
    while (cursor->entered.count) {
        node_id node = cursor->entered.items[--cursor->entered.count];
        frame = open_frames[node] = layout_add_frame(cursor->layout, tree, frame, node);
        array_push(&cursor->layout->starts, start);
    }
    cursor->current = leaf;
    return frame;
}

/* Side by side in the order of the input, each as wide as it weighs. */
static void place_runs(struct layout *layout, const struct tree *tree)
{
    struct cursor cursor = cursor_at_root(layout, tree);
    weight_t start = 0;
    array_for_each(run, &tree->runs) {
        layout_add_weight(layout, move_to(&cursor, run->leaf, start), run->before, run->weight);
        start += run->weight;
    }
    cursor_deinit(&cursor);
}

/* Returns the number of rows that the track takes. */
static uint32_t place_track(struct cursor *cursor, const struct tracks *tracks, uint32_t first,
                            uint32_t lift)
{
    struct layout *layout = cursor->layout;
    const struct moment *moments = cursor->tree->moments.items;
    int64_t origin = moments[0].time;
    int64_t end = -1;
    uint32_t rows = 0;
    for (uint32_t i = first; i != NO_MOMENT; i = tracks->next[i]) {
        int64_t start = moments[i].time - origin;
        if (start != end)
            move_to(cursor, TREE_ROOT, 0);
        uint32_t frame = move_to(cursor, moments[i].node, (weight_t)start);
        layout_add_weight(layout, frame, 0, weight_of(moments[i].weight));
        layout->moment_frames[i] = frame;

        end = tracks_end_of(tracks, i) - origin;
        while (layout->slots.count < layout->frames.count)
            array_push(&layout->slots, {.lift = lift});
        if (end > layout->slots.items[frame].end)
            layout->slots.items[frame].end = end;
        if (layout->frames.items[frame].depth > rows)
            rows = layout->frames.items[frame].depth;
    }
    return rows;
}

static void place_moments(struct layout *layout, const struct tree *tree)
{
    layout->moment_frames = memory_new(tree->moments.count, sizeof *layout->moment_frames);
    struct tracks tracks;
    tracks_init(&tracks, tree);
    struct cursor cursor = cursor_at_root(layout, tree);
    uint32_t lift = 0;
    array_for_each(track, &tracks.list)
        lift += place_track(&cursor, &tracks, track->first, lift) + 1;
    cursor_deinit(&cursor);
    tracks_deinit(&tracks);

    struct slot *slots = layout->slots.items;
    for (size_t i = layout->frames.count; i-- > 1;) {
        struct slot *parent = &slots[layout->frames.items[i].parent];
        if (slots[i].end > parent->end)
            parent->end = slots[i].end;
    }
}

static bool is_all_timed(const struct tree *tree)
{
    weight_t timed = 0;
    array_for_each(moment, &tree->moments)
        timed += weight_of(moment->weight);
    return timed && timed == tree_sum(tree, COLUMN_SELF);
}

void chart_place(struct layout *layout, const struct tree *tree)
{
    if (is_all_timed(tree))
        place_moments(layout, tree);
    else
        place_runs(layout, tree);
}
