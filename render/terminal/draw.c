/* From top to bottom: the heading, the graph and the table, the details, and the line of keys. */
#include <math.h>

#include "common/view/caption.h"
#include "common/view/label.h"
#include "common/view/number.h"
#include "common/view/table.h"
#include "render/terminal/screen.h"
#include "render/terminal/viewer.h"

#define MIN_COLUMNS 40
#define MIN_LINES 11
#define FOOTER_LINES 3

/* The table lies beside the graph where both can have this width, and otherwise in its place. */
#define TABLE_COLUMNS 90

/* Rows that stay in sight beyond the selected frame. */
#define SCROLL_MARGIN 2

#define SELECTED_COLOR 0x005f87 /* cyan among 8 colours, where blue means "shrank" */
#define KEYS_COLOR 0x87d7d7
#define WARNING_COLOR 0xffd75f
#define PLAIN_COLOR 0xd7d7d7

/* Without colours, the attributes `otherwise` stand in. */
static void set_color(color_t background, attr_t otherwise)
{
    screen_style(background, screen_has_colors() ? A_NORMAL : otherwise);
}

static void set_selected(void)
{
    screen_style(SELECTED_COLOR, screen_has_colors() ? A_BOLD : A_BOLD | A_REVERSE);
}

static struct pen plain_line(int y, attr_t attributes)
{
    screen_style(NO_COLOR, attributes);
    return (struct pen){y, 0, COLS};
}

static void write_label(struct pen *pen, struct str name)
{
    struct buffer label = {0};
    if (pen->x < pen->end)
        label_add(&label, name, (size_t)(pen->end - pen->x));
    pen_write(pen, buffer_str(&label));
    buffer_deinit(&label);
}

/*
 * Writes " TITLE text " in a colour, and a gap after it. An empty text writes nothing. After a
 * title the text is a name, which is shortened to a third of the screen.
 */
static void write_chip(struct pen *pen, color_t color, const char *title, struct str text)
{
    if (!text.len)
        return;
    set_color(color, A_REVERSE);
    pen_print(pen, " %s", title);
    struct pen part = {pen->y, pen->x, *title ? (int)fmin(pen->x + COLS / 3.0, COLS) : COLS};
    if (*title)
        write_label(&part, text);
    else
        pen_write(&part, text);
    pen->x = part.x;
    pen_write(pen, STR(" "));
    screen_style(NO_COLOR, A_NORMAL);
    pen_write(pen, STR(" "));
}

static void draw_title(const struct viewer *viewer, const struct caption *caption)
{
    struct pen pen = plain_line(0, A_BOLD);
    const char *state = viewer->input_state == INPUT_LIVE    ? "live"
                        : viewer->input_state == INPUT_ENDED ? "ended"
                                                             : "";
    struct pen corner = {0, COLS - (int)strlen(state) - 2, COLS};
    pen.end = corner.x - 1;
    pen_write(&pen,
              caption->title.len ? buffer_str(&caption->title) : str_from(viewer->input_name));
    screen_style(NO_COLOR, A_NORMAL);
    pen_print(&pen, "  %.*s", STR_ARG(buffer_str(&caption->subtitle)));
    write_chip(&corner, viewer->input_state == INPUT_LIVE ? 0x87d787 : PLAIN_COLOR, "",
               str_from(state));
}

/* Only a differential's colours and those of waits mean something. */
static void write_legend(struct pen *pen, const struct scene *scene)
{
    const struct pane *pane = &scene->panes[0];
    bool is_differential = scene->tree->is_differential;
    array_for_each(entry, &pane->coloring.legend) {
        if ((is_differential || pane->coloring.waiting) && entry->color != WHITE)
            write_chip(pen, entry->color, "", entry->meaning);
    }
    if (!is_differential)
        return;
    static const char *const sides[] = {[COLUMN_SELF] = "after", [COLUMN_BEFORE] = "before"};
    enum column side = scene_side(scene);
    pen_print(pen, "in %s. Widths of %s", pane->coloring.scheme.by_total_change ? "total" : "self",
              sides[side]);
    weight_t vanished = layout_vanished(&pane->layout);
    if (vanished)
        pen_print(pen, " omit %.2f%% of %s", weight_percent(vanished, scene->whole[!side]),
                  sides[!side]);
    pen_print(pen, " (b)");
}

static void write_search(struct pen *pen, const struct scene *scene)
{
    write_chip(pen, scene->panes[0].coloring.palette.search, "/", buffer_str(&scene->view.search));
    pen_write(pen, buffer_str(&scene->search_error));
    if (!scene->matches)
        return;
    enum column side = scene_side(scene);
    pen_print(pen, "Matched %.2f%%",
              weight_percent(scene->matched.weights[MEASURE_TOTAL][side], scene->whole[side]));
    if (!scene->zoom.frame)
        return;
    weight_t matched = 0;
    frame_indexes frames = scene_find_matches(scene, scene->zoom);
    array_for_each(frame, &frames)
        matched += scene_frame(scene, (struct place){scene->zoom.pane, *frame})->total;
    array_deinit(&frames);
    weight_t zoomed = scene_width(scene, scene->zoom);
    pen_print(pen, ", and %.2f%% of the zoom", weight_percent(matched, zoomed));
}

static void write_view(struct pen *pen, const struct view *view)
{
    write_chip(pen, KEYS_COLOR, "Callers and callees of ", buffer_str(&view->focus));
    if (view->shows_callers && !view->focus.len)
        write_chip(pen, KEYS_COLOR, "", STR("Reversed: each frame stands on what it called"));
    for (struct str hidden = buffer_str(&view->hidden); hidden.len;)
        write_chip(pen, PLAIN_COLOR, "Hidden: ", str_take_until(&hidden, ';'));
}

/* A line of the heading that has nothing to say takes no room. */
static void next_line(struct pen *pen)
{
    *pen = plain_line(pen->y + (pen->x > 0), A_NORMAL);
}

static void draw_heading(struct viewer *viewer)
{
    const struct scene *scene = &viewer->scene;
    struct caption caption;
    caption_init(&caption, &scene->profile);
    draw_title(viewer, &caption);
    struct pen pen = plain_line(1, A_NORMAL);
    write_chip(&pen, WARNING_COLOR, "", buffer_str(&caption.warning));
    if (viewer->has_notes)
        write_chip(&pen, WARNING_COLOR, "", STR("Notes on the input follow after q"));
    if (screen_has_lost_text())
        write_chip(&pen, WARNING_COLOR, "", STR("Painted over a note; 2>FILE keeps notes"));
    next_line(&pen);
    write_legend(&pen, scene);
    next_line(&pen);
    write_view(&pen, &scene->view);
    next_line(&pen);
    write_search(&pen, scene);
    next_line(&pen);
    viewer->top = pen.y;
    caption_deinit(&caption);
}

/* A band is highlighted for any match in it. */
static bool is_highlighted(const struct scene *scene, struct place place)
{
    if (place.is_band) {
        frame_indexes frames = scene_find_matches(scene, place);
        bool has_match = frames.count > 0;
        array_deinit(&frames);
        return has_match;
    }
    return place.frame && scene->matches && scene->matches[scene_frame(scene, place)->name];
}

/* Paler than in the SVG, so that black text reads well. Grey replaces white, for white screens. */
static color_t color_of(struct scene *scene, const struct cell_box *box)
{
    struct coloring *coloring = &scene->panes[box->place.pane].coloring;
    color_t color = coloring_of_frame(coloring, box->place.frame);
    if (box->is_ancestor || !box->place.frame || color == WHITE)
        return PLAIN_COLOR;
    return color_blend((struct gradient){color, WHITE}, scene->tree->is_differential ? 0 : 0.25);
}

static void draw_box(struct scene *scene, const struct cell_box *box, int y, bool is_selected)
{
    color_t color = color_of(scene, box);
    if (is_selected)
        set_selected();
    else if (is_highlighted(scene, box->place))
        set_color(scene->panes[0].coloring.palette.search, A_REVERSE);
    else
        screen_style(box->place.is_band ? NO_COLOR : color, A_NORMAL);

    struct pen pen = {y, box->left, box->right - box->is_covered};
    if (is_selected)
        pen_print(&pen, "%s", screen_glyph("▸", ">"));
    if (box->place.is_band) {
        pen_fill(&pen, screen_glyph("░", ":"));
        return;
    }
    if (!is_selected)
        pen_print(&pen, "%s", screen_has_colors() ? screen_glyph("▏", "|") : "[");

    /* With no colours, a sign says what a differential's red or blue would. */
    int redness = (int)(color >> 16) - (int)(color & 0xff);
    if (!screen_has_colors() && scene->tree->is_differential && redness)
        pen_write(&pen, redness > 0 ? STR("+") : STR("-"));
    if (pen.end - pen.x > 1)
        write_label(&pen, scene_name(scene, box->place));
    bool has_room = pen.x < pen.end;
    pen_fill(&pen, screen_has_colors() ? " " : screen_glyph("·", "."));
    if (!screen_has_colors() && has_room)
        mvaddch(y, pen.end - 1, ']');
}

/* Scrolls as little as brings the row into sight, and never past an end of the graph. */
static void scroll_to(struct viewer *viewer, int row)
{
    int margin = viewer->height > 2 * SCROLL_MARGIN ? SCROLL_MARGIN : 0;
    double lowest = fmin(fmax(viewer->lowest_row, row + margin - viewer->height + 1), row - margin);
    lowest = fmin(lowest, viewer->grid.highest_row - viewer->height + 1);
    viewer->lowest_row = (int)fmax(lowest, viewer->grid.lowest_row);
}

/* Says at the right of the graph's first or last line how many rows lie beyond it. */
static void draw_overflow(const struct viewer *viewer, int count, bool is_above)
{
    char text[32];
    int width = snprintf(text, sizeof text, " %d more ", count) + 2;
    struct pen pen = {is_above ? viewer->top : viewer->top + viewer->height - 1,
                      viewer->table_left - width, viewer->table_left};
    screen_style(NO_COLOR, A_BOLD);
    if (count > 0)
        pen_print(&pen, " %s%s", is_above ? screen_glyph("↑", "^") : screen_glyph("↓", "v"), text);
}

static void draw_graph(struct viewer *viewer)
{
    struct scene *scene = &viewer->scene;
    struct grid *grid = &viewer->grid;
    const struct cell_box *selected = grid_find(grid, scene->selected);
    scroll_to(viewer, selected->row);
    bool is_icicle = scene->view.is_icicle;
    const struct ranking_row *row = scene_selected_row(scene);
    array_for_each(box, &grid->boxes) {
        int line = box->row - viewer->lowest_row;
        if (line < 0 || line >= viewer->height)
            continue;
        /* Beside the table, all frames of its selected function stand out. */
        bool is_selected = box == selected;
        if (scene->view.shows_table)
            is_selected =
                row && !box->place.is_band && str_equal(scene_name(scene, box->place), row->name);
        draw_box(scene, box, viewer->top + (is_icicle ? line : viewer->height - 1 - line),
                 is_selected);
    }
    struct pen pen = plain_line(viewer->top + viewer->height / 2, A_NORMAL);
    if (!scene_frame(scene, (struct place){0})->total)
        pen_print(&pen, viewer->input_state == INPUT_LIVE ? "  No stacks yet" : "  No stacks");
    draw_overflow(viewer, grid->highest_row - viewer->lowest_row - viewer->height + 1, !is_icicle);
    draw_overflow(viewer, viewer->lowest_row - grid->lowest_row, is_icicle);
}

static struct table_style style_of(const struct scene *scene)
{
    return (struct table_style){
        .is_differential = scene->tree->is_differential,
        .unit = scene->tree->units.weight,
        .order = scene->view.ranks_by_total ? MEASURE_TOTAL : MEASURE_SELF,
        .whole = scene->whole[COLUMN_SELF],
    };
}

/* table_write() gives the figures of the rows in sight. Their names are fitted here. */
static void draw_table(struct viewer *viewer)
{
    const struct scene *scene = &viewer->scene;
    size_t room = (size_t)viewer->height - 1;
    if (viewer->first_row > scene->selected_row)
        viewer->first_row = scene->selected_row;
    if (viewer->first_row + room <= scene->selected_row)
        viewer->first_row = scene->selected_row - room + 1;
    ranking figures = {0};
    for (size_t row = viewer->first_row; row < scene->rows.count && figures.count < room; row++) {
        array_push(&figures, scene->rows.items[row]);
        array_last(&figures).name = STR("");
    }

    struct output output = {0};
    struct table_style style = style_of(scene);
    style.width = (uint64_t)(COLS - viewer->table_left);
    table_write(&output, &figures,
                scene->view.ranks_by_total ? "function, by total (o)" : "function, by self (o)",
                &style);
    struct str lines = buffer_str(&output.text);
    int left = viewer->table_left + (viewer->table_left > 0);
    for (size_t line = 0; line <= figures.count; line++) {
        struct pen pen = {viewer->top + (int)line, left, COLS};
        size_t row = viewer->first_row + line - 1;
        if (!line)
            set_color(KEYS_COLOR, A_BOLD | A_UNDERLINE);
        else if (row == scene->selected_row)
            set_selected();
        else
            screen_style(NO_COLOR, A_NORMAL);
        pen_write(&pen, STR(" "));
        pen_write(&pen, str_take_until(&lines, '\n'));
        if (line)
            write_label(&pen, scene->rows.items[row].name);
        pen_fill(&pen, " ");
    }
    buffer_deinit(&output.text);
    array_deinit(&figures);
}

/* "total 1.2 s (25.00%)", and in a differential "total 100 -> 300 (+200) +20.00%". */
static void write_weights(struct pen *pen, const struct scene *scene, const char *title,
                          const weight_t *weights)
{
    struct table_style style = style_of(scene);
    struct buffer text = {0};
    table_add_weights(&text, weights, &style);
    if (*style.unit && !number_scaled_unit(style.unit) && !style.is_differential)
        buffer_printf(&text, " %s", style.unit);
    buffer_add(&text, style.is_differential ? STR(" ") : STR(" ("));
    weight_t size = style.is_differential
                        ? number_add_sign(&text, weights[COLUMN_BEFORE], weights[COLUMN_SELF])
                        : weights[COLUMN_SELF];
    number_add_percent(&text, size, style.whole);
    pen_print(pen, "%s %s%%%s  ", title, buffer_cstr(&text), style.is_differential ? "" : ")");
    buffer_deinit(&text);
}

static void draw_details(const struct viewer *viewer)
{
    const struct scene *scene = &viewer->scene;
    struct place place = scene->selected;
    bool is_row = scene->view.shows_table;
    if (is_row && !scene->rows.count)
        return;
    struct ranking_row row = is_row ? *scene_selected_row(scene) : scene_weigh(scene, place);

    struct pen pen = plain_line(viewer->top + viewer->height, A_BOLD);
    if (!is_row && place.is_band)
        pen_print(&pen, "Narrow frames, which Enter opens. The heaviest: ");
    write_label(&pen, is_row ? row.name : scene_name(scene, place));

    pen = plain_line(pen.y + 1, A_NORMAL);
    if (viewer->status.len) {
        write_chip(&pen, WARNING_COLOR, "", buffer_str(&viewer->status));
        return;
    }
    write_weights(&pen, scene, "total", row.weights[MEASURE_TOTAL]);
    if (is_row || (place.frame && !scene->panes[place.pane].shows_callers))
        write_weights(&pen, scene, "self", row.weights[MEASURE_SELF]);
    enum column side = scene_side(scene);
    weight_t zoomed = scene_width(scene, scene->zoom);
    if (!is_row && scene->zoom.frame && place.pane == scene->zoom.pane &&
        place.frame >= scene->zoom.frame)
        pen_print(&pen, "%.2f%% of the zoom",
                  weight_percent(row.weights[MEASURE_TOTAL][side], zoomed));
}

/* The help page. A row with a hint is also in the line of keys, as far as that has room. */
static const struct key_help {
    const char *key;
    const char *hint;
    const char *text;
} keys[] = {
    {"Arrows", NULL, "select a frame; PgUp, PgDn, Home, End and the wheel go further"},
    {"Enter", "Zoom", "zoom to it, or open a shaded band of narrow frames; or click"},
    {"Backspace", NULL, "zoom out a level; or right-click"},
    {"Esc", "Back", "undo the search, the table, the zoom, the callers, the hiding"},
    {"/", "Search", "search by a regular expression, in which (?i) ignores case"},
    {"n N", NULL, "the next or previous match within the zoom, heaviest first"},
    {"s", NULL, "search for the selected function"},
    {"t", "Table", "the table of functions; o orders it by self or by total"},
    {"r", "Callers", "reverse the stacks: the functions that ran, and who called them"},
    {"f", "Function", "the selected function, with all its callers and callees"},
    {"?", "Help", "this page, which any key closes"},
    {"q", "Quit", "quit"},
    {"h", "Hide", "hide the selected function; H brings it back"},
    {"i", "Icicle", "put the root at the top, or at the bottom"},
    {"w", "Write SVG", "write the view to a file"},
    {"b", NULL, "in a differential, take the widths from before or after"},
    {"d", NULL, "in a differential, colour by the change in self or in total"},
};

static void draw_help(void)
{
    struct pen pen = plain_line(0, A_NORMAL);
    pen_print(&pen, "Each frame stands on its caller, and is as wide as its share of the weight.");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        pen = plain_line((int)i + 2, A_BOLD);
        pen_print(&pen, "%10s  ", keys[i].key);
        screen_style(NO_COLOR, A_NORMAL);
        pen_print(&pen, "%s", keys[i].text);
    }
}

static void draw_keys(int y)
{
    struct pen pen = {y, 0, COLS};
    for (const struct key_help *row = keys; row < keys + COUNT_OF(keys); row++) {
        if (!row->hint || pen.x + (int)(strlen(row->key) + strlen(row->hint)) + 2 > COLS)
            continue;
        screen_style(NO_COLOR, A_BOLD);
        pen_print(&pen, "%s", row->key);
        write_chip(&pen, KEYS_COLOR, "", str_from(row->hint));
    }
}

static void draw_prompt(int y, struct str search)
{
    struct pen pen = plain_line(y, A_BOLD);
    pen_print(&pen, "Search: ");
    size_t room = (size_t)(pen.end - pen.x - 1);
    pen_write(&pen, str_skip(search, search.len > room ? search.len - room : 0));
    screen_style(NO_COLOR, A_REVERSE);
    pen_write(&pen, STR(" "));
}

static void draw_all(struct viewer *viewer)
{
    draw_heading(viewer);
    /* Under a pipe, the last line is left blank for the notes of the program that feeds it. */
    int bottom = LINES - (viewer->input_state != INPUT_WHOLE);
    viewer->height = bottom - FOOTER_LINES - viewer->top;
    if (viewer->table_left)
        draw_graph(viewer);
    if (viewer->scene.view.shows_table)
        draw_table(viewer);
    draw_details(viewer);
    if (viewer->is_typing)
        draw_prompt(bottom - 1, buffer_str(&viewer->scene.view.search));
    else
        draw_keys(bottom - 1);
}

void viewer_draw(struct viewer *viewer)
{
    viewer->table_left = !viewer->scene.view.shows_table ? COLS
                         : COLS >= 2 * TABLE_COLUMNS     ? COLS - TABLE_COLUMNS
                                                         : 0;
    grid_fill(&viewer->grid, &viewer->scene, viewer->table_left ? viewer->table_left : COLS);
    erase();
    struct pen pen = plain_line(0, A_NORMAL);
    if (COLS < MIN_COLUMNS || LINES < MIN_LINES)
        pen_print(&pen, "Too small; q quits");
    else if (viewer->shows_help)
        draw_help();
    else
        draw_all(viewer);
    if (viewer->input_state != INPUT_WHOLE)
        move(LINES - 1, 0);
    screen_show();
}
