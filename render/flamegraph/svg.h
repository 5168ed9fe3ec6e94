/* A call tree in, an SVG file out. Nothing here opens a file or prints a message. */
#pragma once

#include "render/flamegraph/paint/picture.h"

enum svg_result {
    SVG_DRAWN,
    SVG_NO_STACKS, /* the SVG says so */
    SVG_OVERFLOW,  /* nothing was written */
};

/* The tree is reshaped on the way, as the settings say. */
enum svg_result svg_write(struct tree *tree, const struct flamegraph_settings *settings,
                          struct side_files *files, struct output *output, struct notes *notes);
