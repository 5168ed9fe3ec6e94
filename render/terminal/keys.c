/* What each key and click does. They have the meanings that they have in the SVG. */
#include <limits.h>
#include <math.h>

#include "common/profile/frame.h"
#include "render/terminal/screen.h"
#include "render/terminal/viewer.h"

#define CONTROL(letter) ((letter)&0x1f)
#define KEY_ESCAPE '\033'
#define WHEEL_ROWS 3

/* Each row takes a search of all boxes, so a jump in a very deep graph ends here. */
#define MAX_JUMP 1000

static void zoom_to(struct viewer *viewer, struct place place)
{
    struct scene *scene = &viewer->scene;
    scene->selected = (struct place){place.pane, place.frame};
    bool is_one_frame = scene_end(scene, place) == scene_end(scene, scene->selected);
    scene_zoom(scene, is_one_frame ? scene->selected : place);
    /* Drawing scrolls back until the frame is in sight, which leaves most room for its callees. */
    viewer->lowest_row = place.pane ? INT_MIN : INT_MAX;
}

static void zoom_out(struct viewer *viewer)
{
    struct place zoom = viewer->scene.zoom;
    zoom_to(viewer, (struct place){zoom.pane, scene_frame(&viewer->scene, zoom)->parent});
}

/* For a change of view after which the old stacks mean nothing. */
static void start_afresh(struct viewer *viewer)
{
    struct scene *scene = &viewer->scene;
    scene->selected = (struct place){0};
    scene_zoom(scene, scene->selected);
    scene_rebuild(scene, NULL);
    if (scene->view.focus.len && scene_frame(scene, scene->selected)->total)
        scene->selected.frame = 1;
    viewer->lowest_row = -viewer->height / 2;
}

/* Moves the selection by lines of the screen, down if positive. */
static void move_vertically(struct viewer *viewer, int lines)
{
    struct scene *scene = &viewer->scene;
    if (scene->view.shows_table) {
        double row = fmin((double)scene->selected_row + lines, (double)scene->rows.count - 1);
        scene->selected_row = (size_t)fmax(row, 0);
        return;
    }
    int step = (lines > 0) == scene->view.is_icicle ? 1 : -1;
    const struct cell_box *box = grid_find(&viewer->grid, scene->selected);
    for (int moved = 0; box && moved <= abs(lines) && moved <= MAX_JUMP; moved++) {
        scene->selected = box->place;
        box = grid_at(&viewer->grid, box->row + step, box->left, box->right);
    }
}

static void move_sideways(struct viewer *viewer, int step)
{
    const struct grid *grid = &viewer->grid;
    const struct cell_box *box = grid_find(grid, viewer->scene.selected);
    size_t next = (size_t)(box - grid->boxes.items + step);
    if (next < grid->boxes.count && grid->boxes.items[next].row == box->row)
        viewer->scene.selected = grid->boxes.items[next].place;
}

static int heaviest_first(const void *left, const void *right, void *first_frame)
{
    const struct placed_frame *frames = first_frame;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (frames[a].total != frames[b].total)
        return frames[a].total > frames[b].total ? -1 : 1;
    return a < b ? -1 : 1;
}

/* The match in the zoom that is next to the selection by weight, or the root if there is none. */
static struct place find_next_match(const struct scene *scene, bool is_forward)
{
    frame_indexes frames = scene_find_matches(scene, scene->zoom);
    if (!frames.count)
        return (struct place){0};
    qsort_r(frames.items, frames.count, sizeof *frames.items, heaviest_first,
            scene->panes[scene->zoom.pane].layout.frames.items);
    size_t next = is_forward ? 0 : frames.count - 1;
    for (size_t i = 0; i < frames.count; i++) {
        if (frames.items[i] == scene->selected.frame && !scene->selected.is_band)
            next = (i + (is_forward ? 1 : frames.count - 1)) % frames.count;
    }
    struct place match = {scene->zoom.pane, frames.items[next]};
    array_deinit(&frames);
    return match;
}

static void select_match(struct viewer *viewer, bool is_forward)
{
    struct scene *scene = &viewer->scene;
    struct place match = find_next_match(scene, is_forward);
    /* In a reversed graph, a match that is out of sight may lack the frames that lead to it. */
    if (scene->zoom.is_band || scene_frame(scene, match)->total < scene->sight.least) {
        scene->needs_matches = true;
        scene_refine(scene);
        match = find_next_match(scene, is_forward);
    }
    if (match.frame)
        scene->selected = match;
    else
        buffer_printf(&viewer->status, "No match here; / searches");
}

/* Sets the search to "^name$", with each sign escaped. */
static void search_for(struct scene *scene, struct str name)
{
    struct buffer *search = &scene->view.search;
    struct buffer scratch = {0};
    name = frame_without_last_mark(frame_with_mark_last(name, &scratch));
    buffer_set(search, STR("^"));
    for (size_t i = 0; i < name.len; i++) {
        if (strchr("\\^$.|?*+()[]{}", name.data[i]))
            buffer_add_byte(search, '\\');
        buffer_add_byte(search, name.data[i]);
    }
    buffer_add_byte(search, '$');
    buffer_deinit(&scratch);
    scene_filter(scene);
}

static void choose_function(struct viewer *viewer, struct str name)
{
    struct scene *scene = &viewer->scene;
    struct view *view = &scene->view;
    if (view->shows_table) {
        /* In a differential, the function may have weight on the other side alone. */
        if (!scene_selected_row(scene)->weights[MEASURE_TOTAL][scene_side(scene)])
            view->shows_before = !view->shows_before;
        view->shows_table = false;
    } else if (str_equal(name, buffer_str(&view->focus))) {
        name = STR("");
    }
    buffer_set(&view->focus, name);
    start_afresh(viewer);
}

static void hide(struct viewer *viewer, struct str name)
{
    struct view *view = &viewer->scene.view;
    buffer_add(&view->hidden, name);
    buffer_add_byte(&view->hidden, ';');
    if (str_equal(name, buffer_str(&view->focus))) {
        view->focus.len = 0;
        start_afresh(viewer);
    } else {
        scene_rebuild(&viewer->scene, NULL);
    }
}

/* f, h and s act on the function of the selected row or frame. */
static void act_on_function(struct viewer *viewer, int key)
{
    struct scene *scene = &viewer->scene;
    const struct ranking_row *row = scene_selected_row(scene);
    if (scene->view.shows_table ? !row : !scene->selected.frame) {
        buffer_printf(&viewer->status, "Select a function first, with the arrows");
        return;
    }
    struct str name = row ? row->name : scene_name(scene, scene->selected);
    if (key == 's')
        search_for(scene, name);
    else if (key == 'f')
        choose_function(viewer, name);
    else
        hide(viewer, name);
}

static void unhide(struct scene *scene)
{
    struct buffer *hidden = &scene->view.hidden;
    if (!hidden->len)
        return;
    hidden->len--;
    while (hidden->len && hidden->data[hidden->len - 1] != ';')
        hidden->len--;
    scene_rebuild(scene, NULL);
}

static void go_back(struct viewer *viewer)
{
    struct scene *scene = &viewer->scene;
    struct view *view = &scene->view;
    if (view->search.len) {
        view->search.len = 0;
        scene_filter(scene);
    } else if (view->shows_table) {
        view->shows_table = false;
        scene_filter(scene);
    } else if (scene->zoom.frame) {
        scene_zoom(scene, (struct place){0});
    } else if (view->focus.len || view->shows_callers) {
        view->shows_callers &= view->focus.len > 0;
        view->focus.len = 0;
        start_afresh(viewer);
    } else {
        unhide(scene);
    }
}

static void toggle_differential(struct viewer *viewer, bool *setting)
{
    if (!viewer->scene.profile.is_differential) {
        buffer_printf(&viewer->status, "That key is for a differential, which folded-diff makes");
        return;
    }
    *setting = !*setting;
    scene_rebuild(&viewer->scene, NULL);
}

static void navigate(struct viewer *viewer, int key)
{
    if (key == KEY_UP || key == KEY_DOWN)
        move_vertically(viewer, key == KEY_UP ? -1 : 1);
    else if (key == KEY_PPAGE || key == KEY_NPAGE)
        move_vertically(viewer, key == KEY_PPAGE ? 1 - viewer->height : viewer->height - 1);
    else if (key == KEY_HOME || key == KEY_END)
        move_vertically(viewer, key == KEY_HOME ? -INT_MAX / 2 : INT_MAX / 2);
    else if (key == KEY_LEFT || key == KEY_RIGHT)
        move_sideways(viewer, key == KEY_LEFT ? -1 : 1);
    else if (key == 'n' || key == 'N')
        select_match(viewer, key == 'n');
    else if (key == '\n')
        zoom_to(viewer, viewer->scene.selected);
    else if (key == KEY_BACKSPACE)
        zoom_out(viewer);
    else if (key == KEY_ESCAPE)
        go_back(viewer);
}

static void press(struct viewer *viewer, int key)
{
    struct scene *scene = &viewer->scene;
    struct view *view = &scene->view;
    if (key == 'f' || key == 'h' || key == 's' || (key == '\n' && view->shows_table)) {
        act_on_function(viewer, key == '\n' ? 'f' : key);
    } else if (key == '/' || key == CONTROL('F')) {
        viewer->is_typing = true;
        scene->needs_matches = false;
        view->search.len = 0;
        scene_filter(scene);
    } else if (key == 'r') {
        view->shows_callers = !view->shows_callers || view->focus.len;
        view->focus.len = 0;
        view->shows_table = false;
        start_afresh(viewer);
    } else if (key == 't' || key == 'o') {
        view->shows_table ^= key == 't';
        view->ranks_by_total ^= key == 'o';
        scene_filter(scene);
    } else if (key == 'b' || key == 'd') {
        toggle_differential(viewer, key == 'b' ? &view->shows_before : &view->colors_totals);
    } else if (key == 'H') {
        unhide(scene);
    } else if (key == 'i') {
        view->is_icicle = !view->is_icicle;
    } else if (key == 'w') {
        viewer_save(viewer);
    } else if (key == CONTROL('L')) {
        clearok(curscr, true);
    } else {
        viewer->shows_help = key == '?';
        viewer->wants_to_quit = key == 'q';
        navigate(viewer, key);
    }
}

static bool is_utf8_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The search runs at each key. A key that is no text ends the typing, and then has its effect. */
static void type(struct viewer *viewer, int key)
{
    struct buffer *search = &viewer->scene.view.search;
    struct str rest = buffer_str(search);
    if (key == KEY_BACKSPACE) {
        str_take_last_while(&rest, is_utf8_continuation);
        search->len = rest.len - (rest.len > 0);
    } else if (key == CONTROL('U')) {
        search->len = 0;
    } else if (key >= ' ' && key <= UCHAR_MAX) {
        buffer_add_byte(search, (char)key);
    } else {
        viewer->is_typing = false;
        if (key != '\n')
            press(viewer, key);
        else if (viewer->scene.matches && !viewer->scene.view.shows_table)
            select_match(viewer, true);
        return;
    }
    scene_filter(&viewer->scene);
}

static void click(struct viewer *viewer, int x, int y)
{
    struct scene *scene = &viewer->scene;
    int line = y - viewer->top;
    if (line < 0 || line >= viewer->height)
        return;
    if (x < viewer->table_left) {
        int row = viewer->lowest_row + (scene->view.is_icicle ? line : viewer->height - 1 - line);
        const struct cell_box *box = grid_at(&viewer->grid, row, x, x + 1);
        if (box)
            zoom_to(viewer, box->place);
    } else if (!line) {
        press(viewer, 'o');
    } else if (viewer->first_row + (size_t)line <= scene->rows.count) {
        scene->selected_row = viewer->first_row + (size_t)line - 1;
        act_on_function(viewer, 'f');
    }
}

static void use_mouse(struct viewer *viewer)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return;
    if (event.bstate & BUTTON1_PRESSED)
        click(viewer, event.x, event.y);
    else if (event.bstate & BUTTON3_PRESSED)
        zoom_out(viewer);
    else if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        move_vertically(viewer, event.bstate & BUTTON4_PRESSED ? -WHEEL_ROWS : WHEEL_ROWS);
}

/* Each key is drawn before the next, since keys move among the boxes that were drawn. */
void viewer_take_keys(struct viewer *viewer)
{
    for (int key; !viewer->wants_to_quit && (key = getch()) != ERR; viewer_draw(viewer)) {
        if (key == KEY_RESIZE || screen_release())
            continue;
        if (key == '\x7f' || key == '\b')
            key = KEY_BACKSPACE;
        viewer->status.len = 0;
        if (viewer->shows_help)
            viewer->shows_help = false;
        else if (key == KEY_MOUSE)
            use_mouse(viewer);
        else if (viewer->is_typing)
            type(viewer, key);
        else
            press(viewer, key);
        scene_refine(&viewer->scene);
    }
}
