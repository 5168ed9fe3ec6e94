#include "render/flamegraph/layout/cut.h"

#include <math.h>

/* A differential's frame matters if it is wide in either profile. */
static bool passes_min_width(const struct graph *graph, size_t index)
{
    const struct layout *layout = &graph->layout;
    return !graph->settings->min_width.is_given ||
           graph_is_wide_enough(graph, layout_width(layout, index), layout_width(layout, 0)) ||
           graph_is_wide_enough(graph, layout_before(layout, index).total,
                                layout_before(layout, 0).total);
}

static double importance(const struct graph *graph, size_t index)
{
    const struct layout *layout = &graph->layout;
    return fmax(weight_percent(graph_frame(graph, index)->total, graph_frame(graph, 0)->total),
                weight_percent(layout_before(layout, index).total, layout_before(layout, 0).total));
}

static int compare_descending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* No child is more important than its parent, and among equals the parent comes first. */
static void keep_most_important(struct cut *cut, const struct graph *graph, size_t limit)
{
    size_t count = graph->layout.frames.count;
    ARRAY(double) ranking = {0};
    for (size_t i = 1; i < count; i++)
        array_push(&ranking, cut->is_kept[i] ? importance(graph, i) : 0);
    array_sort(&ranking, compare_descending);

    double least = ranking.items[limit - 1];
    size_t room_for_least = 0;
    while (room_for_least < limit && ranking.items[limit - 1 - room_for_least] == least)
        room_for_least++;
    array_deinit(&ranking);

    for (size_t i = 1; i < count; i++) {
        if (cut->is_kept[i] && importance(graph, i) == least && room_for_least)
            room_for_least--;
        else if (importance(graph, i) <= least)
            cut->is_kept[i] = false;
    }
}

static void describe(struct cut *cut, size_t count, const char *reason)
{
    weight_print_grouped(&cut->note, weight_of(count));
    buffer_printf(&cut->note, " narrow frame%s left out of this file %s", plural(count), reason);
}

/* A run of siblings that were cut, on one track, takes one place with all that they call. */
static void number_places(struct cut *cut, const struct graph *graph)
{
    const struct layout *layout = &graph->layout;
    cut->places = memory_new(layout->frames.count, sizeof *cut->places);
    uint32_t place = 0;
    uint32_t run_row = 0;
    for (size_t i = 1; i < layout->frames.count; i++) {
        if (cut->is_kept[i]) {
            place++;
            run_row = 0;
        } else if (cut->is_kept[graph_frame(graph, i)->parent]) {
            place += layout_row(layout, i) != run_row;
            run_row = layout_row(layout, i);
        }
        cut->places[i] = place;
    }
}

bool cut_will_keep_all(const struct flamegraph_settings *settings, const struct tree *tree)
{
    return !settings->min_width.is_given && !settings->flame_chart &&
           tree_size(tree) <= settings->most_embedded_frames;
}

void cut_init(struct cut *cut, const struct graph *graph, struct notes *notes)
{
    size_t count = graph->layout.frames.count - 1;
    *cut = (struct cut){.is_kept = memory_new(count + 1, sizeof(bool))};
    cut->is_kept[0] = true;
    size_t kept = 0;
    for (size_t i = 1; i <= count; i++) {
        cut->is_kept[i] = passes_min_width(graph, i);
        kept += cut->is_kept[i];
    }

    size_t limit = graph->settings->most_embedded_frames;
    if (kept > limit) {
        keep_most_important(cut, graph, limit);
        describe(cut, count - limit, "to limit its size");
        notes_remark(notes, "%s; their weight still counts, and folded-filter --focus draws a part",
                     buffer_cstr(&cut->note));
    } else if (kept < count) {
        describe(cut, count - kept, "by --minwidth");
    }
    number_places(cut, graph);
}

void cut_deinit(struct cut *cut)
{
    free(cut->is_kept);
    free(cut->places);
    buffer_deinit(&cut->note);
}
