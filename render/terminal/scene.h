/*
 * What is shown, with no thought of cells. A view is what the user has asked for. It holds names as
 * text, so it stays valid while the profile grows. All else is derived from the two:
 *
 *     profile -> hiding -> reversal, or one function's two panes -> layout and colours
 *                       -> matches and the table's rows
 */
#pragma once

#include "common/view/coloring.h"
#include "common/view/ranking.h"
#include "common/view/transform.h"

struct view {
    struct buffer search;
    struct buffer focus;  /* the function whose callers and callees are shown, or empty */
    struct buffer hidden; /* names, each followed by a ';' */
    bool shows_callers;
    bool shows_before;
    bool colors_totals;
    bool is_icicle;
    bool shows_table;
    bool ranks_by_total;
};

/* One graph. Siblings are in order of weight, so the narrow ones lie together at the right. */
struct pane {
    struct tree derived; /* zeroed if the layout is of the scene's own tree */
    struct layout layout;
    struct coloring coloring;
    bool shows_callers;
};

/* A band may have more frames than there are cells. Zoomed, its first frame gets at least these. */
#define MIN_CELLS_IN_ZOOMED_BAND 12

/* A frame or, as a band, that frame with all its lighter siblings. */
struct place {
    uint32_t pane;
    uint32_t frame;
    bool is_band;
};

/* A place as text, by which it is found again in another layout. */
struct bookmark {
    struct place place;
    struct buffer stack; /* innermost first, each name after a ';' */
};

/* Empty when zeroed. It lasts as long as the program. */
struct scene {
    struct view view;
    struct tree profile;
    struct tree unhidden;
    const struct tree *tree; /* one of those two */
    weight_t whole[2];       /* for each enum column */

    struct pane panes[2];
    uint32_t pane_count; /* 2 with a focus: its callees, then its callers */
    struct place zoom;   /* set by scene_zoom() */
    struct bookmark wanted_zoom;
    struct place selected;

    /* A reversed graph is built only as far as it can be seen, unless these ask for more. */
    struct sight sight;
    bool needs_matches;    /* to step through them */
    bool needs_all_frames; /* to write them to a file */

    bool *matches; /* for each name; NULL with no search, or a bad one */
    struct ranking_row matched;
    struct buffer search_error;
    ranking rows; /* empty unless the table is shown */
    size_t selected_row;
};

/*
 * Derives all again after a change of the view, and takes over `profile` unless that is NULL. The
 * zoom and the selection stay on their stacks.
 */
void scene_rebuild(struct scene *scene, const struct tree *profile);

/* While a part of the place's stack is hidden or has no width, the zoom is on the rest of it. */
void scene_zoom(struct scene *scene, struct place place);

/* Rebuilds a reversed graph if it now needs frames that it was built without. */
void scene_refine(struct scene *scene);

/* Enough after a change of the search or the table. */
void scene_filter(struct scene *scene);

const struct placed_frame *scene_frame(const struct scene *scene, struct place place);
struct str scene_name(const struct scene *scene, struct place place);

/* The index after the last frame that lies in or under the place. */
uint32_t scene_end(const struct scene *scene, struct place place);

/* The self and total weights. COLUMN_BEFORE has BEFORE, whichever side gives the widths. */
struct ranking_row scene_weigh(const struct scene *scene, struct place place);

typedef ARRAY(uint32_t) frame_indexes;

/* The outermost matching frames in or under the place. Caller deinits. */
frame_indexes scene_find_matches(const struct scene *scene, struct place place);

/* NULL if the table is closed or empty. */
static inline const struct ranking_row *scene_selected_row(const struct scene *scene)
{
    return scene->rows.count ? &scene->rows.items[scene->selected_row] : NULL;
}

static inline enum column scene_side(const struct scene *scene)
{
    return scene->view.shows_before ? COLUMN_BEFORE : COLUMN_SELF;
}

/* The total weight on the side that gives the widths. */
static inline weight_t scene_width(const struct scene *scene, struct place place)
{
    return scene_weigh(scene, place).weights[MEASURE_TOTAL][scene_side(scene)];
}
