#include "render/flamegraph/graph.h"

#include <math.h>

#include "common/profile/frame.h"
#include "render/flamegraph/layout/chart.h"
#include "render/flamegraph/layout/merged.h"
#include "render/flamegraph/paint/xml.h"

/* viewer/color.js and viewer/format.js must colour and word a frame just as this file does. */

/* The least change gets this much of its hue, so that it differs from no change. */
#define FAINTEST_CHANGE 0.15

/* "1234.500" as "1,234.5". */
static void add_grouped(struct buffer *out, struct str decimal)
{
    struct str whole = str_take_until(&decimal, '.');
    for (size_t i = 0; i < whole.len; i++) {
        if (i && (whole.len - i) % 3 == 0)
            buffer_add_byte(out, ',');
        buffer_add_byte(out, whole.data[i]);
    }
    while (str_eat_suffix(&decimal, STR("0")))
        continue;
    if (decimal.len)
        buffer_printf(out, ".%.*s", STR_ARG(decimal));
}

/* A double holds 15 digits; decimals beyond those would be noise. */
static void add_scaled_count(struct buffer *out, double count)
{
    int decimals = 14 - (int)log10(fmax(count, 1));
    decimals = decimals < 0 ? 0 : decimals > WEIGHT_DECIMALS ? WEIGHT_DECIMALS : decimals;
    struct buffer digits = {0};
    buffer_printf(&digits, "%.*f", decimals, count);
    add_grouped(out, buffer_str(&digits));
    buffer_deinit(&digits);
}

static void add_count(const struct graph *graph, weight_t weight, struct buffer *out)
{
    if (graph->settings->factor == 1)
        weight_print_grouped(out, weight);
    else
        add_scaled_count(out, weight_to_double(weight) * graph->settings->factor);
}

/* As "%.2f%%", for which printf would take a third of the time of the whole picture. */
static void add_percent(struct buffer *out, double percent)
{
    long hundredths = lround(100 * percent);
    /* The product is rounded, so this close to a tie it may have crossed over. */
    if (fabs(100 * percent - (double)hundredths) > 0.499) {
        buffer_printf(out, "%.2f%%", percent);
        return;
    }
    buffer_add_u64(out, (uint64_t)hundredths / 100);
    buffer_add(out, hundredths % 100 < 10 ? STR(".0") : STR("."));
    buffer_add_u64(out, (uint64_t)hundredths % 100);
    buffer_add_byte(out, '%');
}

/* --total widens the root, and leaves the room at its right empty. */
static void apply_total(struct graph *graph, struct notes *notes)
{
    struct placed_frame *root = &graph->layout.frames.items[0];
    weight_t total = graph->settings->total;
    if (!total || !root->total || weight_overflowed(root->total))
        return;
    if (total >= root->total) {
        root->self += total - root->total;
        root->total = total;
        return;
    }
    struct buffer actual = {0};
    weight_print_grouped(&actual, root->total);
    notes_remark(notes, "--total is ignored, since the input weighs more: %s",
                 buffer_cstr(&actual));
    buffer_deinit(&actual);
}

/* Both profiles of a differential get that width, so that they have one scale. */
static void apply_total_before(struct graph *graph)
{
    weight_t total = graph->settings->total;
    if (!graph_is_differential(graph) || graph_frame(graph, 0)->total != total)
        return;
    struct before *root = &graph->layout.before.items[0];
    if (total > root->total) {
        root->self += total - root->total;
        root->total = total;
    }
}

static void describe_vanished(struct graph *graph, weight_t vanished, struct notes *notes)
{
    const struct flamegraph_settings *settings = graph->settings;
    struct buffer *text = &graph->vanished;
    add_count(graph, vanished, text);
    if (settings->count_name != flamegraph_defaults.count_name)
        buffer_printf(text, " %s", settings->count_name);
    buffer_printf(text, " (%.2f%% of %s) on paths that %s",
                  weight_percent(vanished, layout_before(&graph->layout, 0).total),
                  settings->negate ? "after" : "before", settings->negate ? "are new" : "vanished");
    notes_remark(notes, "%s have no width in the picture%s", buffer_cstr(text),
                 settings->no_javascript ? "" : "; press b in the viewer to see them");
}

static void compare_columns(struct graph *graph, struct notes *notes)
{
    weight_t vanished = 0;
    for (size_t i = 0; i < graph->layout.before.count; i++) {
        weight_t before = layout_before(&graph->layout, i).self;
        weight_t change = weight_distance(graph_frame(graph, i)->self, before);
        if (i && change > graph->largest_change)
            graph->largest_change = change;
        if (!graph_frame(graph, i)->total)
            vanished = weight_add(vanished, before);
    }
    if (vanished)
        describe_vanished(graph, vanished, notes);
}

static struct palette chosen_palette(const struct flamegraph_settings *settings)
{
    struct palette palette = palette_get(settings->palette);
    if (settings->background.from != NO_COLOR)
        palette.background = settings->background;
    if (settings->search_color != NO_COLOR)
        palette.search = settings->search_color;
    return palette;
}

/* A stack waits if any of its frames says so: wakers follow that frame, and --reverse moves it. */
static weight_t *sum_waiting(const struct graph *graph)
{
    name_id blocked = names_find(graph->names, STR(BLOCKED_FRAME));
    name_id preempted = names_find(graph->names, STR(PREEMPTED_FRAME));
    size_t count = graph->layout.frames.count;
    weight_t *waiting = memory_new(count, sizeof *waiting);
    for (size_t i = 1, wait_end = 0; i < count; i++) {
        const struct placed_frame *frame = graph_frame(graph, i);
        if (i >= wait_end && (frame->name == blocked || frame->name == preempted))
            wait_end = i + 1 + frame->descendants;
        waiting[i] = i < wait_end ? frame->self : 0;
    }
    for (size_t i = count; i-- > 1;)
        waiting[graph_frame(graph, i)->parent] += waiting[i];
    return waiting;
}

static void lay_out(struct graph *graph, struct notes *notes)
{
    const struct tree *tree = graph->tree;
    layout_init(&graph->layout, tree);
    if (tree->keeps_order)
        chart_place(&graph->layout, tree, notes);
    else
        merged_place(&graph->layout, tree, graph->settings->sort);
    layout_sum_totals(&graph->layout);
}

static void choose_module_hues(struct graph *graph, struct notes *notes)
{
    module_hues_init(&graph->module_hues, &graph->layout, graph->names);
    if (!graph->module_hues.ranked.count && graph_frame(graph, 0)->total)
        notes_remark(notes, "no frame names its module, so all are grey; collapse with --module");
}

void graph_init(struct graph *graph, const struct tree *tree, struct notes *notes)
{
    graph->tree = tree;
    graph->names = &tree->names;
    graph->palette = chosen_palette(graph->settings);
    graph->name_colors = memory_new(names_count(graph->names) + 1, sizeof(color_t));
    memset(graph->name_colors, 0xff, (names_count(graph->names) + 1) * sizeof(color_t));
    lay_out(graph, notes);
    apply_total(graph, notes);
    compare_columns(graph, notes);
    apply_total_before(graph);
    if (graph->settings->palette == PALETTE_WALL)
        graph->waiting = sum_waiting(graph);
    if (graph->settings->palette == PALETTE_MODULE)
        choose_module_hues(graph, notes);
}

void graph_deinit(struct graph *graph)
{
    layout_deinit(&graph->layout);
    free(graph->name_colors);
    free(graph->waiting);
    module_hues_deinit(&graph->module_hues);
    buffer_deinit(&graph->vanished);
}

const char *graph_title(const struct graph *graph)
{
    if (graph->settings->title && *graph->settings->title)
        return graph->settings->title;
    if (graph->settings->flame_chart)
        return "Flame Chart";
    return graph->settings->inverted ? "Icicle Graph" : "Flame Graph";
}

double graph_width(const struct graph *graph)
{
    return graph->settings->width > 0 ? graph->settings->width : DEFAULT_WIDTH;
}

bool graph_is_wide_enough(const struct graph *graph, weight_t part, weight_t whole)
{
    struct min_width least = graph->settings->min_width;
    double full_width = least.is_percent ? 100 : graph_width(graph) - 2 * SIDE_MARGIN;
    return part && (double)part * full_width / (double)whole >= least.value;
}

struct str graph_name(const struct graph *graph, name_id name)
{
    return name == NO_NAME ? STR("") : names_text(graph->names, name);
}

color_t graph_name_color(struct graph *graph, name_id name)
{
    color_t *color = &graph->name_colors[name == NO_NAME ? names_count(graph->names) : name];
    if (*color == NO_COLOR) {
        struct str text = graph_name(graph, name);
        const struct module_hue *module = module_hues_find(&graph->module_hues, text);
        *color = module ? palette_shade(graph->settings, module->hue, text)
                        : palette_color(graph->settings, text);
        if (graph->palette_map && !palette_is_separator(text))
            *color = palette_map_settle(graph->palette_map, text, *color);
    }
    return *color;
}

/* Whether a frame's own weight went up, in the direction that --negate gives. */
static bool has_grown(const struct graph *graph, weight_t before, weight_t after)
{
    return (after > before) != graph->settings->negate;
}

color_t graph_frame_color(struct graph *graph, size_t index)
{
    const struct placed_frame *frame = graph_frame(graph, index);
    if (graph_is_differential(graph)) {
        weight_t before = layout_before(&graph->layout, index).self;
        if (!index || before == frame->self)
            return COLOR_WHITE;
        double share = (double)weight_distance(before, frame->self) / (double)graph->largest_change;
        color_t hue =
            has_grown(graph, before, frame->self) ? graph->palette.more : graph->palette.less;
        return color_blend((struct gradient){COLOR_WHITE, hue},
                           FAINTEST_CHANGE + (1 - FAINTEST_CHANGE) * share);
    }
    if (graph->settings->color_by_width) {
        double share = (double)frame->total / (double)graph_frame(graph, 0)->total;
        return color_blend(WIDTH_COLORS, sqrt(share));
    }
    color_t color = graph_name_color(graph, frame->name);
    if (graph->waiting && frame->total)
        return color_blend((struct gradient){color, WAITING_COLOR},
                           (double)graph->waiting[index] / (double)frame->total);
    return color;
}

void graph_add_caption(const struct graph *graph, size_t index, struct buffer *out)
{
    const struct placed_frame *frame = graph_frame(graph, index);
    weight_t whole = graph_frame(graph, 0)->total;
    xml_add_text(out, index ? frame_without_last_mark(graph_name(graph, frame->name)) : STR("all"));
    buffer_add(out, STR(" ("));
    add_count(graph, frame->total, out);
    buffer_add_byte(out, ' ');
    xml_add_text(out, str_from(graph->settings->count_name));
    if (!index) {
        buffer_add(out, STR(", 100%)"));
        return;
    }
    buffer_add(out, STR(", "));
    add_percent(out, weight_percent(frame->total, whole));
    if (graph_is_differential(graph)) {
        weight_t before = layout_before(&graph->layout, index).self;
        const char *sign = has_grown(graph, before, frame->self) ? "+" : "-";
        buffer_printf(out, "; %s%.2f%%", before == frame->self ? "" : sign,
                      weight_percent(weight_distance(before, frame->self), whole));
    }
    buffer_add_byte(out, ')');
}
