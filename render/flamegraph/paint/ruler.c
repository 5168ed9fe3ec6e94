#include "render/flamegraph/paint/ruler.h"

#include <math.h>

#define MARK_SPACING_EM 8
#define LEAST_UNITS_ACROSS 3
#define LABEL_INDENT 3

static const struct time_unit time_units[] = {
    {86400e9, "d"}, {3600e9, "h"}, {60e9, "min"}, {1e9, "s"}, {1e6, "ms"}, {1e3, "µs"}, {1, "ns"},
};

const struct time_unit *time_unit_for(double ns)
{
    const struct time_unit *unit = time_units;
    while (unit->ns > 1 && ns < unit->ns)
        unit++;
    return unit;
}

/* The first of 1, 2 and 5 times a power of ten that is no less. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void ruler_write(const struct graph *graph, double bottom, struct buffer *out)
{
    double em = graph->settings->font_size;
    double width = graph_width(graph) - 2 * SIDE_MARGIN;
    double spacing = fmax(MARK_SPACING_EM * em, width / 100);
    if (width < spacing)
        return;
    double ns = (double)layout_width(&graph->layout, 0);
    const struct time_unit *unit = time_unit_for(ns / LEAST_UNITS_ACROSS);
    double length = ns / unit->ns;
    double step = round_step(length * spacing / width);
    double top = bottom + 2;

    for (int mark = 0; mark * step * width / length + spacing / 2 < width; mark++) {
        double x = SIDE_MARGIN + mark * step * width / length;
        buffer_printf(out, "<path d=\"M%.1f %.1fv%g\" stroke=\"#888\"/>", x, top, 1.3 * em);
        buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\">%g %s</text>\n", x + LABEL_INDENT,
                      top + 1.2 * em, mark * step, unit->name);
    }
}
