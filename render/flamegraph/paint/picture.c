#include "render/flamegraph/paint/picture.h"

#include <math.h>

#include "common/profile/frame.h"
#include "common/view/number.h"
#include "common/view/utf8.h"
#include "render/flamegraph/paint/xml.h"

#define LABEL_INDENT 3
#define ELLIPSIS ".."

/* With room for fewer characters than this, a frame has no label. */
#define MIN_LABEL 3

#define MARK_SPACING_EM 8
#define LEAST_UNITS_ACROSS 3

/* Adds ` name="12.3"`. There are too many of these for printf. */
static void add_pixels(struct buffer *out, struct str name, double pixels)
{
    uint64_t tenths = (uint64_t)llround(pixels * 10);
    buffer_add_byte(out, ' ');
    buffer_add(out, name);
    buffer_add(out, STR("=\""));
    buffer_add_u64(out, tenths / 10);
    buffer_add_byte(out, '.');
    buffer_add_u64(out, tenths % 10);
    buffer_add_byte(out, '"');
}

/* The caption hides a name's mark, so the rectangle keeps it for collapse-svg. */
static void add_rectangle(struct buffer *out, struct box box, color_t color, char mark)
{
    buffer_add(out, STR("<rect"));
    add_pixels(out, STR("x"), box.x);
    add_pixels(out, STR("y"), box.y);
    add_pixels(out, STR("width"), box.width);
    add_pixels(out, STR("height"), box.height);
    buffer_add(out, STR(" fill=\""));
    color_print(out, color);
    if (mark) {
        buffer_add(out, STR("\" data-mark=\""));
        buffer_add_byte(out, mark);
    }
    /* Most frames are hairlines, whose corners nobody sees. */
    buffer_add(out, box.width < 1 ? STR("\"/>\n") : STR("\" rx=\"2\"/>\n"));
}

static void add_label(struct buffer *out, const struct flamegraph_settings *settings,
                      struct box box, struct str name)
{
    double room = box.width / (settings->font_size * settings->font_width);
    if (room < MIN_LABEL) {
        buffer_add(out, STR("<text></text>\n"));
        return;
    }
    buffer_add(out, STR("<text"));
    add_pixels(out, STR("x"), box.x + LABEL_INDENT);
    add_pixels(out, STR("y"), box.y + box.height / 2 + settings->font_size / 4);
    buffer_add_byte(out, '>');

    size_t columns = (size_t)fmin(room, UINT32_MAX);
    bool fits = utf8_fit_columns(name, columns).len == name.len;
    xml_add_text(out, fits ? name : utf8_fit_columns(name, columns - strlen(ELLIPSIS)));
    buffer_add(out, fits ? STR("</text>\n") : STR(ELLIPSIS "</text>\n"));
}

static void add_start_tag(struct buffer *out, struct str tag, const attribute_list *attributes)
{
    buffer_add_byte(out, '<');
    buffer_add(out, tag);
    array_for_each(attribute, attributes)
        xml_add_attribute(out, attribute->name, attribute->value);
    buffer_add(out, STR(">\n"));
}

/* "read (1,234 samples, 5.67%)", and in a differential "read (1,234 samples, 5.67%; +0.12%)" */
static void add_caption(struct buffer *out, const struct graph *graph, size_t index,
                        struct str label)
{
    const struct flamegraph_settings *settings = graph->settings;
    const struct placed_frame *frame = graph_frame(graph, index);
    weight_t whole = graph_frame(graph, 0)->total;
    xml_add_text(out, label);
    buffer_add(out, STR(" ("));
    number_add_product(out, frame->total, settings->factor);
    buffer_add_byte(out, ' ');
    xml_add_text(out, str_from(settings->count_name));
    buffer_add(out, index ? STR(", ") : STR(", 100"));
    if (index)
        number_add_percent(out, frame->total, whole);
    if (index && graph_is_differential(graph)) {
        weight_t before = layout_before(&graph->layout, index).self;
        buffer_add(out, STR("%; "));
        weight_t change = settings->negate ? number_add_sign(out, frame->self, before)
                                           : number_add_sign(out, before, frame->self);
        number_add_percent(out, change, whole);
    }
    buffer_add(out, STR("%)"));
}

/* Scripts scrape these lines, so their layout is flamegraph.pl's. */
static void add_frame(struct buffer *out, struct graph *graph, struct visible_frame visible)
{
    static const struct frame_attributes plain;
    struct str name = graph_name(graph, graph_frame(graph, visible.index)->name);
    struct str label = visible.index ? frame_without_last_mark(name) : STR("all");
    const struct frame_attributes *custom = nameattr_find(graph->attributes, name);
    custom = custom ? custom : &plain;

    if (custom->has_link)
        add_start_tag(out, STR("a"), &custom->link);
    add_start_tag(out, STR("g"), &custom->group);
    buffer_add(out, STR("<title>"));
    if (custom->title.data)
        xml_add_text(out, custom->title);
    else
        add_caption(out, graph, visible.index, label);
    buffer_add(out, STR("</title>"));

    struct box box = graph_box(graph, visible);
    add_rectangle(out, box, coloring_of_frame(&graph->coloring, visible.index),
                  frame_last_mark(name));
    add_label(out, graph->settings, box, label);
    buffer_add(out, custom->has_link ? STR("</g>\n</a>\n") : STR("</g>\n"));
}

/* What collapse-svg cannot tell from the frames. */
static void add_metadata(struct buffer *out, const struct graph *graph)
{
    buffer_printf(out, "<metadata data-undrawn=\"%zu",
                  graph->layout.frames.count - graph->visible.count);
    if (graph->input_total != graph_frame(graph, 0)->total) {
        buffer_add(out, STR("\" data-total=\""));
        number_add_product(out, graph->input_total, graph->settings->factor);
    }
    buffer_add(out, STR("\"/>\n"));
}

/* On a clock, a blank means idle. So root frames that are too narrow to draw leave a grey trace. */
static void add_narrow_roots(struct buffer *out, const struct graph *graph)
{
    const struct layout *layout = &graph->layout;
    struct box last = {.x = -INFINITY};
    buffer_add(out, STR("<path stroke=\"#999\" d=\"M0 0"));
    for (uint32_t i = 1; i < layout->frames.count; i += graph_frame(graph, i)->descendants + 1) {
        if (width_limit_admits(graph->min_width, layout_width(layout, i), layout_width(layout, 0)))
            continue;
        struct box box = graph_box(graph, (struct visible_frame){i, layout->starts.items[i]});
        if (box.y != last.y || box.x >= last.x + 1) {
            buffer_printf(out, "M%.1f %.1fv%g", box.x, box.y, box.height);
            last = box;
        }
    }
    buffer_add(out, STR("\"/>\n"));
}

static void add_line(struct buffer *out, const char *id, double x, double y, struct str text)
{
    if (!text.len)
        return;
    buffer_printf(out, "<text id=\"%s\"", id);
    add_pixels(out, STR("x"), x);
    add_pixels(out, STR("y"), y);
    buffer_add_byte(out, '>');
    xml_add_text(out, text);
    buffer_add(out, STR("</text>\n"));
}

/* As many modules as fit in the bottom margin. The other palettes need no legend in a picture. */
static void add_module_legend(struct buffer *out, const struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    double em = settings->font_size;
    double x = SIDE_MARGIN;
    array_for_each(entry, &graph->coloring.legend) {
        double width = 3 * em + (double)entry->meaning.len * em * settings->font_width;
        if (!entry->is_module || x + width > graph->width)
            break;
        add_rectangle(out, (struct box){x, graph->height - 1.85 * em, em, em}, entry->color, '\0');
        add_label(out, settings, (struct box){x + em, graph->height - 1.75 * em, width, em},
                  entry->meaning);
        x += width;
    }
}

/* The first of 1, 2 and 5 times a power of ten that is not under `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* The times under a flame chart that has a clock. */
static void add_ruler(struct buffer *out, const struct graph *graph)
{
    double em = graph->settings->font_size;
    double width = graph->width - 2 * SIDE_MARGIN;
    double spacing = fmax(MARK_SPACING_EM * em, width / 100);
    if (width < spacing)
        return;
    double ns = (double)layout_width(&graph->layout, 0);
    const struct unit *unit = number_time_unit(ns / LEAST_UNITS_ACROSS);
    double length = ns / (double)unit->size;
    double step = round_step(length * spacing / width);
    double top = graph->top + graph->rows * graph->settings->frame_height + 2;

    for (int mark = 0; mark * step * width / length + spacing / 2 < width; mark++) {
        double x = SIDE_MARGIN + mark * step * width / length;
        buffer_printf(out, "<path d=\"M%.1f %.1fv%g\" stroke=\"#888\"/>", x, top, 1.3 * em);
        buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\">%g %s</text>\n", x + LABEL_INDENT,
                      top + 1.2 * em, mark * step, unit->typeset);
    }
}

void picture_write(struct graph *graph, struct output *output)
{
    struct buffer *out = &output->text;
    double middle = graph->width / 2;
    double em = graph->settings->font_size;
    add_line(out, "title", middle, 2 * em, buffer_str(&graph->caption.title));
    add_line(out, "subtitle", middle, 4 * em, buffer_str(&graph->caption.subtitle));
    add_line(out, "warning", middle, graph->top - em, buffer_str(&graph->caption.warning));
    add_line(out, "vanished", SIDE_MARGIN, graph->height - em, buffer_str(&graph->vanished));
    if (!graph_frame(graph, 0)->total) {
        add_line(out, "error", middle, graph->top + 1.5 * em, STR(NO_STACKS_MESSAGE));
        return;
    }

    if (graph_has_clock(graph)) {
        add_ruler(out, graph);
        add_narrow_roots(out, graph);
    }
    add_module_legend(out, graph);
    add_metadata(out, graph);
    buffer_add(out, STR("<g id=\"frames\">\n"));
    array_for_each(frame, &graph->visible) {
        add_frame(out, graph, *frame);
        output_drain(output);
    }
    buffer_add(out, STR("</g>\n"));
}
