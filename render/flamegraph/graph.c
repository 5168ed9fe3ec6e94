#include "render/flamegraph/graph.h"

#include <inttypes.h>
#include <math.h>

#include "common/view/chart.h"
#include "common/view/number.h"
#include "common/view/transform.h"

static bool *match_bases(const struct names *names, const text_list *bases)
{
    bool *is_base = memory_new(names_count(names), sizeof *is_base);
    for (name_id name = 0; name < names_count(names); name++) {
        struct str text = names_text(names, name);
        array_for_each(base, bases)
            is_base[name] |= str_equal(text, str_from(*base)) ||
                             str_equal(frame_without_last_mark(text), str_from(*base));
    }
    return is_base;
}

/* A stack starts at its innermost base frame, as in inferno. */
static void start_at_bases(struct tree *tree, const text_list *bases, struct notes *notes)
{
    struct left_out left_out = {0};
    bool *is_base = match_bases(&tree->names, bases);
    transform_focus(tree, tree, is_base, FOCUS_INNERMOST, &left_out);
    free(is_base);
    if (!left_out.stacks)
        return;

    struct buffer amount = {0};
    weight_print_grouped(&amount, weight_add(left_out.weight, 0));
    notes_remark(notes, "%" PRIu64 " stack%s weighing %s left out for having no --base frame",
                 left_out.stacks, plural(left_out.stacks), buffer_cstr(&amount));
    buffer_deinit(&amount);
}

void graph_reshape(struct tree *tree, const struct flamegraph_settings *settings,
                   struct notes *notes)
{
    transform_move_marks_last(tree, tree);
    if (settings->bases.count)
        start_at_bases(tree, &settings->bases, notes);
    if (settings->reverse)
        transform_reverse(tree, tree);
    if (settings->palette == PALETTE_CHAIN)
        transform_mark_wakers(tree, tree);
}

static void apply_total(struct graph *graph, struct notes *notes)
{
    weight_t actual = graph->input_total = graph_frame(graph, 0)->total;
    if (!graph->settings->total || !actual || weight_overflowed(actual) ||
        layout_widen(&graph->layout, graph->settings->total))
        return;
    struct buffer amount = {0};
    weight_print_grouped(&amount, actual);
    notes_remark(notes, "--total is ignored, since the input weighs more: %s",
                 buffer_cstr(&amount));
    buffer_deinit(&amount);
}

static void describe_vanished(struct graph *graph, weight_t whole_before, struct notes *notes)
{
    weight_t vanished = layout_vanished(&graph->layout);
    if (!vanished)
        return;

    const struct flamegraph_settings *settings = graph->settings;
    struct buffer *text = &graph->vanished;
    number_add_product(text, vanished, settings->factor);
    if (settings->count_name != flamegraph_defaults.count_name)
        buffer_printf(text, " %s", settings->count_name);
    buffer_printf(text, " (%.2f%% of %s) on paths that %s", weight_percent(vanished, whole_before),
                  settings->negate ? "after" : "before", settings->negate ? "are new" : "vanished");
    notes_remark(notes, "%s have no width in the picture%s", buffer_cstr(text),
                 settings->no_javascript ? "" : "; press b in the viewer to see them");
}

static void choose_colors(struct graph *graph, struct palette_map *map, struct notes *notes)
{
    const struct flamegraph_settings *settings = graph->settings;
    struct color_scheme scheme = {
        .palette = settings->palette,
        .shading = settings->hash     ? SHADE_BY_PREFIX
                   : settings->random ? SHADE_AT_RANDOM
                                      : SHADE_BY_NAME,
        .by_width = settings->color_by_width,
        .negate = settings->negate,
        .fixed = settings->consistent_palette ? &map->known : NULL,
    };
    struct coloring *coloring = &graph->coloring;
    coloring_init(coloring, &graph->layout, scheme);
    if (settings->background.from != NO_COLOR)
        coloring->palette.background = settings->background;
    if (settings->search_color != NO_COLOR)
        coloring->palette.search = settings->search_color;
    if (scheme.palette == PALETTE_MODULE && !coloring->modules.count &&
        graph_frame(graph, 0)->total)
        notes_remark(notes, "no frame names its module, so all are grey; collapse with --module");
}

static void replace_if_given(struct buffer *text, const char *given)
{
    if (given && *given)
        buffer_set(text, str_from(given));
}

/* No option replaces the warning, since a graph must not pass for complete. */
static void write_caption(struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    struct caption *caption = &graph->caption;
    caption_init(caption, graph->tree);
    replace_if_given(&caption->title, settings->title);
    replace_if_given(&caption->subtitle, settings->subtitle);
    if (!caption->title.len)
        buffer_add(&caption->title, settings->flame_chart ? STR("Flame Chart")
                                    : settings->inverted  ? STR("Icicle Graph")
                                                          : STR("Flame Graph"));
}

static void measure(struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    const struct layout *layout = &graph->layout;
    struct min_width least = settings->min_width;
    graph->width = settings->width > 0 ? settings->width : DEFAULT_WIDTH;
    graph->min_width =
        (struct width_limit){least.value, least.is_percent ? 100 : graph->width - 2 * SIDE_MARGIN};
    graph->visible = layout_find_visible(layout, 0, graph->min_width);

    /* The top track gets a row even if all of its frames are too narrow to draw. */
    graph->rows = graph_has_clock(graph) ? array_last(&layout->slots).lift + 2 : 1;
    array_for_each(frame, &graph->visible) {
        if (layout_row(layout, frame->index) >= graph->rows)
            graph->rows = layout_row(layout, frame->index) + 1;
    }
    int heading_lines = 1 + (graph->caption.subtitle.len > 0) + (graph->caption.warning.len > 0);
    graph->top = settings->font_size * (2 * heading_lines + 1);
    double bottom_margin = 2 * settings->font_size + 10;
    graph->height = ceil(graph->top + graph->rows * settings->frame_height + bottom_margin);
}

void graph_init(struct graph *graph, const struct tree *tree,
                const struct flamegraph_settings *settings, struct side_files *files,
                struct notes *notes)
{
    *graph = (struct graph){settings, &files->attributes, tree};
    if (tree->keeps_order)
        chart_init(&graph->layout, tree, notes);
    else
        layout_init(&graph->layout, tree, settings->sort);

    weight_t whole_before = layout_before(&graph->layout, 0).total;
    apply_total(graph, notes);
    describe_vanished(graph, whole_before, notes);
    choose_colors(graph, &files->palette_map, notes);
    write_caption(graph);
    measure(graph);
}

void graph_deinit(struct graph *graph)
{
    coloring_deinit(&graph->coloring);
    layout_deinit(&graph->layout);
    caption_deinit(&graph->caption);
    buffer_deinit(&graph->vanished);
    array_deinit(&graph->visible);
}

/* Edges are rounded, not widths, so that neighbours meet. */
static double edge_at(const struct graph *graph, weight_t position)
{
    double share = (double)position / (double)layout_width(&graph->layout, 0);
    return round((SIDE_MARGIN + share * (graph->width - 2 * SIDE_MARGIN)) * 10) / 10;
}

struct box graph_box(const struct graph *graph, struct visible_frame frame)
{
    uint32_t depth = layout_row(&graph->layout, frame.index);
    double row_height = graph->settings->frame_height;
    double gap = row_height >= 2 ? 1 : 0;
    bool inverted = graph->settings->inverted;
    uint32_t row = inverted ? depth : graph->rows - 1 - depth;
    double left = edge_at(graph, frame.start);
    return (struct box){
        .x = left,
        .y = graph->top + row * row_height + (inverted ? 0 : gap),
        .width = edge_at(graph, frame.start + layout_width(&graph->layout, frame.index)) - left,
        .height = row_height - gap,
    };
}
