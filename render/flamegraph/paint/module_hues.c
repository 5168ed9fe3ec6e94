#include "render/flamegraph/paint/module_hues.h"

#include "common/profile/frame.h"

#define FIRST_HUE 0.07 /* orange */

/* Steps of the golden angle keep any number of hues far apart. */
#define HUE_STEP 0.381966

static int largest_first(const void *left, const void *right)
{
    const struct module_hue *a = left;
    const struct module_hue *b = right;
    return a->area != b->area ? (a->area < b->area ? 1 : -1) : str_compare(a->module, b->module);
}

static void add_area(struct module_hues *hues, struct str module, weight_t area)
{
    name_id id = names_intern(&hues->modules, module);
    if (id == hues->ranked.count)
        array_push(&hues->ranked, {module});
    hues->ranked.items[id].area = weight_add(hues->ranked.items[id].area, area);
}

static void add_areas(struct module_hues *hues, const struct layout *layout,
                      const struct names *names)
{
    weight_t *areas = memory_new(names_count(names), sizeof *areas);
    array_for_each(frame, &layout->frames) {
        if (frame->name != NO_NAME)
            areas[frame->name] = weight_add(areas[frame->name], frame->total);
    }
    for (name_id name = 0; name < names_count(names); name++) {
        struct str module = areas[name] ? frame_parse(names_text(names, name)).module : STR("");
        if (module.len)
            add_area(hues, module, areas[name]);
    }
    free(areas);
}

void module_hues_init(struct module_hues *hues, const struct layout *layout,
                      const struct names *names)
{
    *hues = (struct module_hues){0};
    add_areas(hues, layout, names);
    array_sort(&hues->ranked, largest_first);

    hues->ranks = memory_new(hues->ranked.count, sizeof *hues->ranks);
    for (uint32_t rank = 0; rank < hues->ranked.count; rank++) {
        struct module_hue *item = &hues->ranked.items[rank];
        double hue = FIRST_HUE + rank * HUE_STEP;
        /* Pale enough for a search's matches to stand out. */
        double saturation = rank < MAX_LEGEND_MODULES / 2 ? 0.65 : 0.35;
        item->hue = (struct gradient){color_from_hsl(hue, saturation, 0.68),
                                      color_from_hsl(hue, saturation, 0.76)};
        hues->ranks[names_find(&hues->modules, item->module)] = rank;
    }
}

void module_hues_deinit(struct module_hues *hues)
{
    names_deinit(&hues->modules);
    array_deinit(&hues->ranked);
    free(hues->ranks);
}

const struct module_hue *module_hues_find(const struct module_hues *hues, struct str frame)
{
    name_id id =
        hues->ranked.count ? names_find(&hues->modules, frame_parse(frame).module) : NO_NAME;
    return id == NO_NAME ? NULL : &hues->ranked.items[hues->ranks[id]];
}
