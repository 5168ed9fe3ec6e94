#include "render/terminal/scene.h"

/* No terminal has more columns than this. */
#define MAX_COLUMNS 1000

const struct placed_frame *scene_frame(const struct scene *scene, struct place place)
{
    return &scene->panes[place.pane].layout.frames.items[place.frame];
}

struct str scene_name(const struct scene *scene, struct place place)
{
    name_id name = scene_frame(scene, place)->name;
    return name == NO_NAME ? STR("all") : names_text(&scene->tree->names, name);
}

uint32_t scene_end(const struct scene *scene, struct place place)
{
    if (place.is_band)
        place.frame = scene_frame(scene, place)->parent;
    return place.frame + scene_frame(scene, place)->descendants + 1;
}

struct ranking_row scene_weigh(const struct scene *scene, struct place place)
{
    const struct layout *layout = &scene->panes[place.pane].layout;
    enum column side = scene_side(scene);
    struct ranking_row sum = {0};
    uint32_t end = scene_end(scene, place);
    for (uint32_t i = place.frame; i < end; i += layout->frames.items[i].descendants + 1) {
        sum.weights[MEASURE_SELF][side] += layout->frames.items[i].self;
        sum.weights[MEASURE_TOTAL][side] += layout->frames.items[i].total;
        sum.weights[MEASURE_SELF][!side] += layout_before(layout, i).self;
        sum.weights[MEASURE_TOTAL][!side] += layout_before(layout, i).total;
    }
    return sum;
}

frame_indexes scene_find_matches(const struct scene *scene, struct place place)
{
    const struct placed_frame *frames = scene->panes[place.pane].layout.frames.items;
    frame_indexes found = {0};
    uint32_t end = scene->matches ? scene_end(scene, place) : 0;
    for (uint32_t i = place.frame; i < end; i++) {
        if (frames[i].name != NO_NAME && frames[i].total && scene->matches[frames[i].name]) {
            array_push(&found, i);
            i += frames[i].descendants;
        }
    }
    return found;
}

static struct bookmark remember(const struct scene *scene, struct place place)
{
    struct bookmark bookmark = {place};
    for (; place.frame; place.frame = scene_frame(scene, place)->parent) {
        buffer_add_byte(&bookmark.stack, ';');
        buffer_add(&bookmark.stack, scene_name(scene, place));
    }
    return bookmark;
}

/* A name that is not found is skipped, since it may have been hidden. */
static struct place find_again(const struct scene *scene, struct bookmark bookmark)
{
    struct place found = {bookmark.place.pane};
    for (struct str stack = buffer_str(&bookmark.stack); stack.len;) {
        size_t separator = str_find_last_byte(stack, ';');
        name_id name = names_find(&scene->tree->names, str_skip(stack, separator + 1));
        stack.len = separator;

        struct place child = {found.pane, found.frame + 1, !stack.len && bookmark.place.is_band};
        uint32_t end = scene_end(scene, found);
        while (child.frame < end && scene_frame(scene, child)->name != name)
            child.frame += scene_frame(scene, child)->descendants + 1;
        if (child.frame < end && scene_frame(scene, child)->total)
            found = child;
    }
    return found;
}

void scene_zoom(struct scene *scene, struct place place)
{
    buffer_deinit(&scene->wanted_zoom.stack);
    scene->wanted_zoom = remember(scene, place);
    scene->zoom = place;
}

/* A flag for each of the tree's names: whether it is in the list. Caller frees. */
static bool *flag_names(const struct tree *tree, struct str list)
{
    bool *flags = memory_new(names_count(&tree->names), sizeof *flags);
    while (list.len) {
        name_id name = names_find(&tree->names, str_take_until(&list, ';'));
        if (name != NO_NAME)
            flags[name] = true;
    }
    return flags;
}

static void hide_functions(struct scene *scene)
{
    scene->tree = &scene->profile;
    if (!scene->view.hidden.len)
        return;
    bool *is_hidden = flag_names(scene->tree, buffer_str(&scene->view.hidden));
    transform_hide(&scene->unhidden, scene->tree, is_hidden);
    scene->tree = &scene->unhidden;
    free(is_hidden);
}

static const struct tree *derive(const struct scene *scene, struct pane *pane)
{
    const struct tree *tree = scene->tree;
    struct tree *derived = &pane->derived;
    if (scene->view.focus.len) {
        bool *is_focus = flag_names(tree, buffer_str(&scene->view.focus));
        if (pane->shows_callers) {
            transform_select(derived, tree, is_focus, true, &(struct left_out){0});
            transform_prune(derived, derived, is_focus);
        } else {
            transform_focus(derived, tree, is_focus, FOCUS_OUTERMOST, &(struct left_out){0});
        }
        tree = derived;
        free(is_focus);
    }
    if (pane->shows_callers) {
        transform_reverse_in_sight(derived, tree, scene->sight, scene->matches);
        tree = derived;
    }
    if (scene->view.shows_before) {
        transform_swap_sides(derived, tree);
        tree = derived;
    }
    return tree;
}

static void add_pane(struct scene *scene, bool shows_callers)
{
    struct pane *pane = &scene->panes[scene->pane_count++];
    *pane = (struct pane){.shows_callers = shows_callers};
    layout_init(&pane->layout, derive(scene, pane), SORT_WEIGHT);

    bool has_waits = names_find(&scene->tree->names, STR(BLOCKED_FRAME)) != NO_NAME;
    struct color_scheme scheme = {
        .palette = has_waits ? PALETTE_WALL : PALETTE_HOT,
        .negate = scene->view.shows_before,
        .by_total_change = scene->view.colors_totals || shows_callers,
    };
    coloring_init(&pane->coloring, &pane->layout, scheme);
}

static void match_names(struct scene *scene)
{
    free(scene->matches);
    scene->matches = NULL;
    scene->search_error.len = 0;
    struct str search = buffer_str(&scene->view.search);
    struct pattern *pattern = search.len ? pattern_compile(search, &scene->search_error) : NULL;
    if (!pattern)
        return;
    bool *matches = frame_match_all(&scene->tree->names, pattern);
    scene->matched = ranking_weigh_matches(scene->tree, matches);
    if (pattern_failed(pattern, &scene->search_error))
        free(matches);
    else
        scene->matches = matches;
    pattern_destroy(pattern);
}

static void rank_functions(struct scene *scene)
{
    array_deinit(&scene->rows);
    scene->selected_row = 0;
    if (!scene->view.shows_table)
        return;
    ranking all = ranking_make(scene->tree, RANK_FUNCTIONS, NULL,
                               scene->view.ranks_by_total ? MEASURE_TOTAL : MEASURE_SELF);
    array_for_each(row, &all) {
        if (!scene->matches || scene->matches[names_find(&scene->tree->names, row->name)])
            array_push(&scene->rows, *row);
    }
    array_deinit(&all);
}

static void drop_derived(struct scene *scene)
{
    while (scene->pane_count) {
        struct pane *pane = &scene->panes[--scene->pane_count];
        coloring_deinit(&pane->coloring);
        layout_deinit(&pane->layout);
        tree_deinit(&pane->derived);
    }
    if (scene->tree == &scene->unhidden)
        tree_deinit(&scene->unhidden);
}

static void take_profile(struct scene *scene, const struct tree *profile)
{
    tree_deinit(&scene->profile);
    scene->profile = *profile;
    /* Transforms may add this name. With it here, an id means the same in all derived trees. */
    tree_intern(&scene->profile, STR(HIDDEN_FRAME));
    scene->whole[COLUMN_SELF] = tree_sum(profile, COLUMN_SELF);
    scene->whole[COLUMN_BEFORE] = tree_sum(profile, COLUMN_BEFORE);
    scene->view.shows_before &= profile->is_differential;
}

/* Caller deinits its leaves. */
static struct sight sight_of_zoom(const struct scene *scene)
{
    const struct view *view = &scene->view;
    if (!view->shows_callers || view->focus.len || scene->needs_all_frames ||
        scene->profile.is_differential)
        return (struct sight){0};
    struct place place = scene->zoom;
    struct sight sight = {scene_width(scene, place) / MAX_COLUMNS,
                          .reaches_matches = scene->needs_matches};
    weight_t band_cell = scene_frame(scene, place)->total / MIN_CELLS_IN_ZOOMED_BAND;
    if (place.is_band && band_cell < sight.least)
        sight.least = band_cell;

    /* The leaves are the bottom row: the zoom's own, or as many of its band as fit on a screen. */
    while (scene_frame(scene, place)->depth > 1)
        place = (struct place){.frame = scene_frame(scene, place)->parent};
    uint32_t end = place.frame ? scene_end(scene, place) : 0;
    for (weight_t start = 0; place.frame < end && start / MAX_COLUMNS <= sight.least;) {
        const struct placed_frame *leaf = scene_frame(scene, place);
        array_push(&sight.leaves, leaf->name);
        start += leaf->total;
        place.frame += leaf->descendants + 1;
    }
    return sight;
}

static bool covers(struct sight built, struct sight needed)
{
    size_t size = built.leaves.count * sizeof *built.leaves.items;
    return built.least <= needed.least && built.reaches_matches >= needed.reaches_matches &&
           built.leaves.count == needed.leaves.count &&
           (!size || memcmp(built.leaves.items, needed.leaves.items, size) == 0);
}

void scene_refine(struct scene *scene)
{
    struct sight needed = sight_of_zoom(scene);
    if (!covers(scene->sight, needed))
        scene_rebuild(scene, NULL);
    array_deinit(&needed.leaves);
}

void scene_filter(struct scene *scene)
{
    scene->selected_row = 0;
    if (scene->sight.least || scene->sight.leaves.count) {
        scene_rebuild(scene, NULL); /* which frames it leaves out depends on the search */
        return;
    }
    match_names(scene);
    rank_functions(scene);
}

void scene_rebuild(struct scene *scene, const struct tree *profile)
{
    struct bookmark selected = remember(scene, scene->selected);
    struct buffer row_name = {0};
    if (scene->selected_row)
        buffer_add(&row_name, scene->rows.items[scene->selected_row].name);

    array_deinit(&scene->sight.leaves);
    scene->sight = sight_of_zoom(scene);
    drop_derived(scene);
    if (profile)
        take_profile(scene, profile);
    hide_functions(scene);
    match_names(scene);
    add_pane(scene, scene->view.shows_callers && !scene->view.focus.len);
    if (scene->view.focus.len)
        add_pane(scene, true);
    rank_functions(scene);

    scene->zoom = find_again(scene, scene->wanted_zoom);
    scene->selected = find_again(scene, selected);
    for (size_t row = 0; row_name.len && row < scene->rows.count; row++) {
        if (str_equal(scene->rows.items[row].name, buffer_str(&row_name)))
            scene->selected_row = row;
    }
    buffer_deinit(&row_name);
    buffer_deinit(&selected.stack);
}
