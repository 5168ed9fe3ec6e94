#include "render/terminal/grid.h"

#include <math.h>

static int column_at(const struct grid *grid, weight_t offset)
{
    return (int)fmin(round((double)offset * grid->scale), grid->columns + 1);
}

/* With a focus, row 0 is the function, which has depth 1 in both panes. Its callers lie below. */
static void add_box(struct grid *grid, struct cell_box box)
{
    int depth = (int)scene_frame(grid->scene, box.place)->depth;
    int height = grid->scene->pane_count == 1 ? depth : depth - 1;
    box.row = box.place.pane ? -height : height;
    array_push(&grid->boxes, box);
}

/* Where its caller has no cell to spare, a band covers the last cell of the sibling before it. */
static void add_band(struct grid *grid, struct cell_box band, int limit)
{
    band.place.is_band = true;
    int right = column_at(grid, band.start + scene_width(grid->scene, band.place));
    band.right = (int)fmin(fmax(right, band.left + 1), limit);
    struct cell_box *sibling = &array_last(&grid->boxes);
    /* If that is the sibling's only cell, the band starts with the sibling. */
    if (band.left == limit && sibling->left == limit - 1) {
        sibling->place.is_band = true;
        return;
    }
    if (band.left == limit) {
        sibling->is_covered = true;
        band.left--;
    }
    add_box(grid, band);
}

/* Adds the frame `first` and its lighter siblings, which stand on `caller`. */
static void add_siblings(struct grid *grid, struct cell_box caller, uint32_t first)
{
    const struct scene *scene = grid->scene;
    struct cell_box box = {{caller.place.pane, first}, caller.start, .left = caller.left};
    while (box.place.frame < scene_end(scene, caller.place)) {
        weight_t total = scene_frame(scene, box.place)->total;
        box.right = column_at(grid, box.start + total);
        if (!total)
            return;
        if ((double)total * grid->scale < 1 || box.right > caller.right) {
            add_band(grid, box, caller.right);
            return;
        }
        add_box(grid, box);
        box.place.frame = scene_end(scene, box.place);
        box.start += total;
        box.left = box.right;
    }
}

static void add_pane(struct grid *grid, struct place zoom)
{
    const struct scene *scene = grid->scene;
    grid->scale = grid->columns / fmax((double)scene_width(scene, zoom), 1);
    if (zoom.is_band)
        grid->scale =
            fmax(grid->scale, MIN_CELLS_IN_ZOOMED_BAND / (double)scene_frame(scene, zoom)->total);

    struct cell_box box = {{zoom.pane, zoom.frame}, .right = grid->columns, .is_ancestor = true};
    while (box.place.frame) {
        box.place.frame = scene_frame(scene, box.place)->parent;
        add_box(grid, box);
    }

    /* Breadth first, with the list as the queue. */
    size_t next = grid->boxes.count;
    box.place.frame = zoom.is_band ? scene_frame(scene, zoom)->parent : zoom.frame;
    box.is_ancestor = false;
    if (zoom.is_band)
        add_siblings(grid, box, zoom.frame);
    else
        add_box(grid, box);
    for (; next < grid->boxes.count; next++) {
        box = grid->boxes.items[next];
        if (!box.place.is_band)
            add_siblings(grid, box, box.place.frame + 1);
    }
}

/*
 * With a focus, both panes have a root and the function, but only one function is shown. Where that
 * has no weight, the first root stays, so that there is a box to select.
 */
static bool is_surplus(const struct scene *scene, const struct cell_box *box)
{
    bool has_function = scene->pane_count > 1 && scene_frame(scene, (struct place){0})->total;
    return box->place.pane ? box->row >= 0 : box->row < 0 && has_function;
}

void grid_fill(struct grid *grid, const struct scene *scene, int columns)
{
    grid->scene = scene;
    grid->columns = columns;
    grid->boxes.count = 0;
    for (uint32_t pane = 0; pane < scene->pane_count; pane++)
        add_pane(grid, pane == scene->zoom.pane ? scene->zoom : (struct place){pane});

    size_t kept = 0;
    grid->lowest_row = grid->highest_row = 0;
    array_for_each(box, &grid->boxes) {
        if (is_surplus(scene, box))
            continue;
        grid->lowest_row = box->row < grid->lowest_row ? box->row : grid->lowest_row;
        grid->highest_row = box->row > grid->highest_row ? box->row : grid->highest_row;
        grid->boxes.items[kept++] = *box;
    }
    grid->boxes.count = kept;
}

const struct cell_box *grid_find(const struct grid *grid, struct place place)
{
    const struct cell_box *found = NULL;
    array_for_each(box, &grid->boxes) {
        bool holds_it = box->place.pane == place.pane && box->place.frame <= place.frame &&
                        place.frame < scene_end(grid->scene, box->place);
        if (holds_it && (!found || box->place.frame > found->place.frame))
            found = box;
    }
    found = found ? found : grid_at(grid, 0, 0, 1);
    return found ? found : grid->boxes.items;
}

const struct cell_box *grid_at(const struct grid *grid, int row, int left, int right)
{
    array_for_each(box, &grid->boxes) {
        if (box->row == row && box->left < right && left < box->right - box->is_covered)
            return box;
    }
    return NULL;
}
