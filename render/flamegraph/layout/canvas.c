#include "render/flamegraph/layout/canvas.h"

#include <math.h>

void canvas_init(struct canvas *canvas, const struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    const struct layout *layout = &graph->layout;
    *canvas = (struct canvas){graph, flamegraph_width(settings), .rows = 1,
                              .frames = layout_find_visible(layout, 0, graph->min_width)};
    /* The top track gets a row even if all of its frames are too narrow to draw. */
    if (graph_has_clock(graph))
        canvas->rows = array_last(&layout->slots).lift + 2;
    array_for_each(frame, &canvas->frames) {
        if (layout_row(layout, frame->index) >= canvas->rows)
            canvas->rows = layout_row(layout, frame->index) + 1;
    }
    canvas->top = settings->font_size * (*settings->subtitle ? 5 : 3);
    double bottom_margin = 2 * settings->font_size + 10;
    canvas->height = ceil(canvas->top + canvas->rows * settings->frame_height + bottom_margin);
}

void canvas_deinit(struct canvas *canvas)
{
    array_deinit(&canvas->frames);
}

/* Edges are rounded, not widths, so that neighbours meet. */
static double edge_at(const struct canvas *canvas, weight_t position)
{
    double share = (double)position / (double)layout_width(&canvas->graph->layout, 0);
    return round((SIDE_MARGIN + share * (canvas->width - 2 * SIDE_MARGIN)) * 10) / 10;
}

struct box canvas_box(const struct canvas *canvas, struct visible_frame frame)
{
    const struct graph *graph = canvas->graph;
    uint32_t depth = layout_row(&graph->layout, frame.index);
    double row_height = graph->settings->frame_height;
    double gap = row_height >= 2 ? 1 : 0;
    bool inverted = graph->settings->inverted;
    uint32_t row = inverted ? depth : canvas->rows - 1 - depth;
    double left = edge_at(canvas, frame.start);
    return (struct box){
        .x = left,
        .y = canvas->top + row * row_height + (inverted ? 0 : gap),
        .width = edge_at(canvas, frame.start + layout_width(&graph->layout, frame.index)) - left,
        .height = row_height - gap,
    };
}
