/* The key w. A child process writes the file, so that a failure does not end a live view. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/io/process.h"
#include "common/view/transform.h"
#include "render/flamegraph/svg.h"
#include "render/terminal/viewer.h"

/* Leaves the tree with only the stacks that pass through the zoom. */
static void keep_zoom(struct tree *tree, const struct scene *scene, struct place zoom)
{
    const struct layout *layout = &scene->panes[zoom.pane].layout;
    node_id *nodes = memory_new(layout->frames.count, sizeof *nodes);
    tree_drop_weights(tree);
    uint32_t end = scene_end(scene, zoom);
    for (uint32_t i = 1; i < end; i++) {
        const struct placed_frame *frame = &layout->frames.items[i];
        nodes[i] = tree_child(tree, nodes[frame->parent], frame->name);
        if (i >= zoom.frame)
            tree_add_pair(tree, nodes[i], layout_before(layout, i).self, frame->self);
    }
    free(nodes);
}

static _Noreturn void write_svg(struct scene *scene, const char *path)
{
    scene->needs_all_frames = true;
    scene_refine(scene);
    const struct pane *pane = &scene->panes[scene->zoom.pane];
    struct tree *tree = (struct tree *)pane->layout.tree; /* the child's own copy */
    keep_zoom(tree, scene, scene->zoom);

    struct flamegraph_settings settings = flamegraph_defaults;
    settings.count_name = *tree->units.weight ? tree->units.weight : settings.count_name;
    settings.sort = SORT_WEIGHT;
    settings.palette = pane->coloring.scheme.palette;
    settings.inverted = scene->view.is_icicle;
    settings.negate = scene->view.shows_before;
    /* The SVG is marked as reversed only if svg_write() reverses, so it gets the stacks upright. */
    settings.reverse = pane->shows_callers;
    if (settings.reverse)
        transform_reverse(tree, tree);

    struct output output;
    output_open(&output, path);
    svg_write(tree, &settings, &(struct side_files){0}, &output, &(struct notes){0});
    output_close(&output);
    _exit(STATUS_OK);
}

void viewer_save(struct viewer *viewer)
{
    char unused_name[32] = "flamegraph.svg";
    for (unsigned number = 2; access(unused_name, F_OK) == 0; number++)
        snprintf(unused_name, sizeof unused_name, "flamegraph-%u.svg", number);
    const char *path = viewer->svg_path ? viewer->svg_path : unused_name;

    int errors[2] = {-1, -1};
    pid_t child = pipe(errors) == 0 ? fork() : -1;
    if (child == 0) {
        dup2(errors[1], STDERR_FILENO);
        write_svg(&viewer->scene, path);
    }
    struct buffer *status = &viewer->status;
    if (child < 0)
        buffer_printf(status, "Cannot write %s: %s", path, strerror(errno));
    close(errors[1]);
    char text[1024];
    for (ssize_t got; (got = read(errors[0], text, sizeof text)) > 0;)
        buffer_add(status, (struct str){text, (size_t)got - (text[got - 1] == '\n')});
    close(errors[0]);
    if (child > 0 && process_wait(child) == STATUS_OK)
        buffer_printf(status, "Wrote %s", path);
}
