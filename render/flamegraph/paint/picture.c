#include "render/flamegraph/paint/picture.h"

#include <math.h>

#include "common/profile/frame.h"
#include "common/view/utf8.h"
#include "render/flamegraph/paint/ruler.h"
#include "render/flamegraph/paint/xml.h"

#define LABEL_INDENT 3
#define ELLIPSIS ".."

/* With room for fewer characters than this, a frame has no label. */
#define MIN_LABEL 3

struct box {
    double x;
    double y;
    double width;
    double height;
};

/*
 * Returns where a frame starts. Outside a flame chart it follows its left sibling, and `edges` has
 * that place for each depth. "a" sorts before "a;b", so in name order a frame's own weight lies
 * left of its children. The root's is the room that --total adds, which lies at the right.
 */
static weight_t place_frame(const struct graph *graph, size_t index, weight_list *edges)
{
    if (graph->layout.starts.count)
        return graph->layout.starts.items[index];
    const struct placed_frame *frame = graph_frame(graph, index);
    array_extend(edges, frame->depth + (size_t)2);
    weight_t *edge = &edges->items[frame->depth];
    weight_t start = edge[0];
    edge[0] = start + frame->total;
    edge[1] = start + (index && graph->settings->sort == SORT_NAME ? frame->self : 0);
    return start;
}

static void choose_frames(struct picture *picture, struct graph *graph)
{
    const struct layout *layout = &graph->layout;
    weight_t whole = layout_width(layout, 0);
    weight_list edges = {0};
    for (size_t i = 0; i < layout->frames.count; i++) {
        weight_t start = place_frame(graph, i, &edges);
        if (i && !graph_is_wide_enough(graph, layout_width(layout, i), whole)) {
            i += graph_frame(graph, i)->descendants;
            continue;
        }
        array_push(&picture->frames, {(uint32_t)i, graph_frame_color(graph, i), start});
        if (layout_row(layout, i) >= picture->rows)
            picture->rows = layout_row(layout, i) + 1;
    }
    array_deinit(&edges);
}

void picture_init(struct picture *picture, struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    const struct layout *layout = &graph->layout;
    *picture = (struct picture){.width = graph_width(graph), .rows = 1};
    /* The last track may have nothing but the trace of its root frames. */
    if (graph_has_clock(graph))
        picture->rows = array_last(&layout->slots).lift + 2;
    if (graph_frame(graph, 0)->total)
        choose_frames(picture, graph);
    picture->top = settings->font_size * (*settings->subtitle ? 5 : 3);
    double bottom_margin = 2 * settings->font_size + 10;
    picture->height = ceil(picture->top + picture->rows * settings->frame_height + bottom_margin);
}

void picture_deinit(struct picture *picture)
{
    array_deinit(&picture->frames);
}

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

/* Edges are rounded, not widths, so that neighbours meet. */
static double edge_at(const struct graph *graph, const struct picture *picture, weight_t weight)
{
    double share = (double)weight / (double)layout_width(&graph->layout, 0);
    return round((SIDE_MARGIN + share * (picture->width - 2 * SIDE_MARGIN)) * 10) / 10;
}

static struct box box_of(const struct graph *graph, const struct picture *picture, size_t index,
                         weight_t start)
{
    uint32_t depth = layout_row(&graph->layout, index);
    double row_height = graph->settings->frame_height;
    double gap = row_height >= 2 ? 1 : 0;
    bool inverted = graph->settings->inverted;
    uint32_t row = inverted ? depth : picture->rows - 1 - depth;
    double left = edge_at(graph, picture, start);
    return (struct box){
        .x = left,
        .y = picture->top + row * row_height + (inverted ? 0 : gap),
        .width = edge_at(graph, picture, start + layout_width(&graph->layout, index)) - left,
        .height = row_height - gap,
    };
}

static void add_rectangle(struct buffer *out, struct box box, color_t color)
{
    buffer_add(out, STR("<rect"));
    add_pixels(out, STR("x"), box.x);
    add_pixels(out, STR("y"), box.y);
    add_pixels(out, STR("width"), box.width);
    add_pixels(out, STR("height"), box.height);
    buffer_add(out, STR(" fill=\""));
    color_print(out, color);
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

/* Scripts scrape these lines, so their layout is flamegraph.pl's. */
static void add_frame(struct buffer *out, const struct graph *graph, const struct picture *picture,
                      struct drawn_frame drawn)
{
    static const struct frame_attributes plain;
    size_t index = drawn.index;
    const struct placed_frame *frame = graph_frame(graph, index);
    struct str name = graph_name(graph, frame->name);
    const struct frame_attributes *custom = nameattr_find(graph->attributes, name);
    custom = custom ? custom : &plain;

    if (custom->has_link)
        add_start_tag(out, STR("a"), &custom->link);
    add_start_tag(out, STR("g"), &custom->group);
    buffer_add(out, STR("<title>"));
    if (custom->title.data)
        xml_add_text(out, custom->title);
    else
        graph_add_caption(graph, index, out);
    buffer_add(out, STR("</title>"));

    struct box box = box_of(graph, picture, index, drawn.start);
    add_rectangle(out, box, drawn.color);
    add_label(out, graph->settings, box, index ? frame_without_last_mark(name) : STR("all"));
    buffer_add(out, custom->has_link ? STR("</g>\n</a>\n") : STR("</g>\n"));
}

/* On a clock, a blank means idle. So root frames that are too narrow to draw leave a grey trace. */
static void add_narrow_roots(struct buffer *out, const struct graph *graph,
                             const struct picture *picture)
{
    const struct layout *layout = &graph->layout;
    struct box last = {.x = -INFINITY};
    buffer_add(out, STR("<path stroke=\"#999\" d=\"M0 0"));
    for (size_t i = 1; i < layout->frames.count; i += graph_frame(graph, i)->descendants + 1) {
        if (graph_is_wide_enough(graph, layout_width(layout, i), layout_width(layout, 0)))
            continue;
        struct box box = box_of(graph, picture, i, layout->starts.items[i]);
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
static void add_module_legend(struct buffer *out, const struct graph *graph,
                              const struct picture *picture)
{
    const struct flamegraph_settings *settings = graph->settings;
    const struct module_hues *hues = &graph->module_hues;
    double em = settings->font_size;
    double x = SIDE_MARGIN;
    for (size_t i = 0; i < hues->ranked.count && i < MAX_LEGEND_MODULES; i++) {
        struct str name = str_basename(hues->ranked.items[i].module);
        double width = 3 * em + (double)name.len * em * settings->font_width;
        if (x + width > picture->width)
            break;
        add_rectangle(out, (struct box){x, picture->height - 1.85 * em, em, em},
                      color_blend(hues->ranked.items[i].hue, 0.5));
        add_label(out, settings, (struct box){x + em, picture->height - 1.75 * em, width, em},
                  name);
        x += width;
    }
}

void picture_write(const struct graph *graph, const struct picture *picture, struct output *output)
{
    struct buffer *out = &output->text;
    double middle = picture->width / 2;
    double em = graph->settings->font_size;
    add_line(out, "title", middle, 2 * em, str_from(graph_title(graph)));
    add_line(out, "subtitle", middle, 4 * em, str_from(graph->settings->subtitle));
    add_line(out, "vanished", SIDE_MARGIN, picture->height - em, buffer_str(&graph->vanished));
    if (!graph_frame(graph, 0)->total) {
        add_line(out, "error", middle, picture->top + 1.5 * em, STR(NO_STACKS_MESSAGE));
        return;
    }

    if (graph_has_clock(graph)) {
        ruler_write(graph, picture->top + picture->rows * graph->settings->frame_height, out);
        add_narrow_roots(out, graph, picture);
    }
    if (!graph_is_differential(graph) && !graph->settings->color_by_width)
        add_module_legend(out, graph, picture);
    buffer_add(out, STR("<g id=\"frames\">\n"));
    array_for_each(frame, &picture->frames) {
        add_frame(out, graph, picture, *frame);
        output_drain(output);
    }
    buffer_add(out, STR("</g>\n"));
}
