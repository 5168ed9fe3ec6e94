#include "common/view/coloring.h"

#include <math.h>

#include "common/profile/frame.h"

/* The least change gets this much of its hue, so that it differs from no change. */
#define FAINTEST_CHANGE 0.15

/* In standard deviations. Two would let chance colour some of a graph's hundreds of frames. */
#define NOISE_LIMIT 3.5

/* A legend names no more modules than this, since later hues come close to earlier ones. */
#define MAX_LEGEND_MODULES 10

/* Under every palette but PALETTE_CHAIN, which has its own hue for them. */
#define WAKER_COLORS ((struct gradient){0x96d2aa, 0xbee6c8})

/* In turns. The first is orange, and steps of the golden angle keep any number of hues apart. */
#define FIRST_MODULE_HUE 0.07
#define MODULE_HUE_STEP 0.381966

static int largest_first(const void *left, const void *right)
{
    const struct module_hue *a = left;
    const struct module_hue *b = right;
    return a->area != b->area ? (a->area < b->area ? 1 : -1) : str_compare(a->module, b->module);
}

static void weigh_modules(struct coloring *coloring)
{
    const struct names *names = &coloring->layout->tree->names;
    weight_t *areas = memory_new(names_count(names), sizeof *areas);
    array_for_each(frame, &coloring->layout->frames) {
        if (frame->name != NO_NAME)
            areas[frame->name] = weight_add(areas[frame->name], frame->total);
    }
    struct names seen = {0};
    for (name_id name = 0; name < names_count(names); name++) {
        struct str module = frame_parse(names_text(names, name)).module;
        if (!module.len || !areas[name])
            continue;
        name_id id = names_intern(&seen, module);
        if (id == coloring->modules.count)
            array_push(&coloring->modules, {module});
        coloring->modules.items[id].area =
            weight_add(coloring->modules.items[id].area, areas[name]);
    }
    names_deinit(&seen);
    free(areas);
}

static void choose_module_hues(struct coloring *coloring)
{
    weigh_modules(coloring);
    array_sort(&coloring->modules, largest_first);
    array_for_each(item, &coloring->modules) {
        name_id rank = names_intern(&coloring->module_names, item->module);
        double hue = FIRST_MODULE_HUE + rank * MODULE_HUE_STEP;
        /* Pale enough for a search's matches to stand out. */
        double saturation = rank < MAX_LEGEND_MODULES / 2 ? 0.65 : 0.35;
        item->hue = (struct gradient){color_from_hsl(hue, saturation, 0.68),
                                      color_from_hsl(hue, saturation, 0.76)};
    }
}

/* "[blocked]" need not be the last frame of its stack: wakers follow it, and --reverse moves it. */
static weight_t *sum_waiting(const struct layout *layout)
{
    name_id blocked = names_find(&layout->tree->names, STR(BLOCKED_FRAME));
    name_id preempted = names_find(&layout->tree->names, STR(PREEMPTED_FRAME));
    const struct placed_frame *frames = layout->frames.items;
    weight_t *waiting = memory_new(layout->frames.count, sizeof *waiting);
    for (size_t i = 1, wait_end = 0; i < layout->frames.count; i++) {
        if (i >= wait_end && (frames[i].name == blocked || frames[i].name == preempted))
            wait_end = i + 1 + frames[i].descendants;
        waiting[i] = i < wait_end ? frames[i].self : 0;
    }
    for (size_t i = layout->frames.count; i-- > 1;)
        waiting[frames[i].parent] += waiting[i];
    return waiting;
}

static bool is_waker(const struct coloring *coloring, struct str name)
{
    return coloring->shades_wakers && str_ends_with(name, STR("_[w]"));
}

/* The weights of one sample before and after, added up. 0 if either is not known. */
static double sum_periods(const struct tree *tree)
{
    double before = sampling_period(&tree->account.sampling_before);
    double after = sampling_period(&tree->account.sampling);
    return before > 0 && after > 0 ? before + after : 0;
}

/* The two weights whose difference colours a differential's frame. */
struct change {
    weight_t before;
    weight_t after;
};

static struct change change_of(const struct coloring *coloring, size_t index)
{
    const struct placed_frame *frame = &coloring->layout->frames.items[index];
    struct before before = layout_before(coloring->layout, index);
    return coloring->scheme.by_total_change ? (struct change){before.total, frame->total}
                                            : (struct change){before.self, frame->self};
}

/* Goes by folded-compare's verdict on self weights, and else takes samples for Poisson counts. */
static bool is_within_noise(const struct coloring *coloring, size_t index)
{
    const struct tree *tree = coloring->layout->tree;
    const struct placed_frame *frame = &coloring->layout->frames.items[index];
    if (tree->is_judged && !coloring->scheme.by_total_change)
        return names_find(&tree->changed, names_text(&tree->names, frame->name)) == NO_NAME;
    double before = weight_to_double(change_of(coloring, index).before);
    double after = weight_to_double(change_of(coloring, index).after);
    return fabs(after - before) < NOISE_LIMIT * sqrt((before + after) / 2 * sum_periods(tree));
}

static void explain(struct coloring *coloring, color_t color, const char *meaning)
{
    if (meaning)
        array_push(&coloring->legend, {color, str_from(meaning)});
}

static void make_legend(struct coloring *coloring)
{
    if (coloring->layout->before.count) {
        explain(coloring, coloring->palette.more, "Grew");
        explain(coloring, WHITE, "Unchanged");
        explain(coloring, coloring->palette.less, "Shrank");
        if (coloring->layout->tree->is_judged || sum_periods(coloring->layout->tree) > 0)
            explain(coloring, NOISE_COLOR, "Within noise");
    } else if (coloring->scheme.by_width) {
        explain(coloring, WIDTH_COLORS.from, "Narrow");
        explain(coloring, WIDTH_COLORS.to, "Wide");
    } else {
        array_for_each(item, &coloring->modules) {
            if (coloring->legend.count < MAX_LEGEND_MODULES)
                array_push(&coloring->legend, {color_blend(item->hue, 0.5),
                                               str_basename(item->module), .is_module = true});
        }
        const struct hue_rule *rule = coloring->palette.rules;
        do
            explain(coloring, color_blend(*rule->hue, 0.5), rule->meaning);
        while (rule++->pattern);
        if (coloring->waiting)
            explain(coloring, WAITING_COLOR, "Waiting");
        if (coloring->shades_wakers)
            explain(coloring, color_blend(WAKER_COLORS, 0.5), "Woken by");
    }
}

void coloring_init(struct coloring *coloring, const struct layout *layout,
                   struct color_scheme scheme)
{
    size_t color_count = names_count(&layout->tree->names) + 1;
    *coloring =
        (struct coloring){scheme, layout, .name_colors = memory_new(color_count, sizeof(color_t))};
    palette_init(&coloring->palette, scheme.palette);
    memset(coloring->name_colors, 0xff, color_count * sizeof(color_t));
    for (size_t i = 1; i < layout->before.count; i++) {
        struct change change = change_of(coloring, i);
        weight_t size = weight_distance(change.before, change.after);
        if (size > coloring->largest_change && !is_within_noise(coloring, i))
            coloring->largest_change = size;
    }
    coloring->shades_wakers = scheme.palette != PALETTE_CHAIN &&
                              names_find(&layout->tree->names, STR(BLOCKED_FRAME)) != NO_NAME &&
                              names_find(&layout->tree->names, STR(WAKER_SEPARATOR)) != NO_NAME;
    if (scheme.palette == PALETTE_WALL)
        coloring->waiting = sum_waiting(layout);
    if (scheme.palette == PALETTE_MODULE)
        choose_module_hues(coloring);
    make_legend(coloring);
}

void coloring_deinit(struct coloring *coloring)
{
    palette_deinit(&coloring->palette);
    free(coloring->name_colors);
    free(coloring->waiting);
    array_deinit(&coloring->legend);
    array_deinit(&coloring->modules);
    names_deinit(&coloring->module_names);
}

static color_t choose_color(struct coloring *coloring, struct str name)
{
    /* "-" parts user from kernel stacks, and "--" sleepers from wakers. They are no functions. */
    if (str_equal(name, STR("-")) || str_equal(name, STR(WAKER_SEPARATOR)))
        return name.len == 1 ? 0xc8c8c8 : 0xa0a0a0;

    name_id module = coloring->modules.count
                         ? names_find(&coloring->module_names, frame_parse(name).module)
                         : NO_NAME;
    struct gradient hue = module == NO_NAME ? palette_hue(&coloring->palette, name)
                                            : coloring->modules.items[module].hue;
    if (is_waker(coloring, name))
        hue = WAKER_COLORS;
    color_t color = color_blend(hue, palette_shade(coloring->scheme.shading, name));
    return coloring->scheme.fixed ? color_map_settle(coloring->scheme.fixed, name, color) : color;
}

color_t coloring_of_name(struct coloring *coloring, name_id name)
{
    const struct names *names = &coloring->layout->tree->names;
    color_t *color = &coloring->name_colors[name == NO_NAME ? names_count(names) : name];
    if (*color == NO_COLOR)
        *color = choose_color(coloring, name == NO_NAME ? STR("") : names_text(names, name));
    return *color;
}

static color_t color_of_change(const struct coloring *coloring, size_t index)
{
    weight_t before = change_of(coloring, index).before;
    weight_t after = change_of(coloring, index).after;
    if (!index || before == after)
        return WHITE;
    if (is_within_noise(coloring, index))
        return NOISE_COLOR;
    bool has_grown = (after > before) != coloring->scheme.negate;
    color_t hue = has_grown ? coloring->palette.more : coloring->palette.less;
    double share = (double)weight_distance(before, after) / (double)coloring->largest_change;
    return color_blend((struct gradient){WHITE, hue},
                       FAINTEST_CHANGE + (1 - FAINTEST_CHANGE) * share);
}

color_t coloring_of_frame(struct coloring *coloring, size_t index)
{
    const struct layout *layout = coloring->layout;
    const struct placed_frame *frame = &layout->frames.items[index];
    if (layout->before.count)
        return color_of_change(coloring, index);
    if (coloring->scheme.by_width)
        return color_blend(WIDTH_COLORS,
                           sqrt((double)frame->total / (double)layout->frames.items[0].total));
    color_t color = coloring_of_name(coloring, frame->name);
    if (!coloring->waiting || !frame->total)
        return color;
    struct str name = index ? names_text(&layout->tree->names, frame->name) : STR("");
    if (is_waker(coloring, name) || str_equal(name, STR(WAKER_SEPARATOR)))
        return color;
    return color_blend((struct gradient){color, WAITING_COLOR},
                       (double)coloring->waiting[index] / (double)frame->total);
}
