/* What flamegraph's command line says. perf-to-svg takes the same options. */
#pragma once

#include "common/cli/options.h"
#include "common/view/layout.h"
#include "common/view/palette.h"

struct min_width {
    double value;
    bool is_percent;
    bool is_given;
};

struct flamegraph_settings {
    const char *title; /* NULL: what was recorded, or else the kind of graph */
    const char *subtitle;
    const char *notes;
    const char *count_name;
    const char *name_type;
    const char *attribute_file;

    double width; /* 0: DEFAULT_WIDTH in the picture, the window's in the viewer */
    double frame_height;
    struct min_width min_width;
    const char *font_type;
    double font_size;
    double font_width;

    weight_t total; /* 0: that of the input */
    double factor;
    text_list bases;
    enum sort_order sort;
    bool reverse;
    bool inverted;
    bool flame_chart;
    bool negate;
    bool no_diff;

    const char *old_name; /* OLD_NAME if the program stands in for that script, or NULL */
    enum palette_name palette;
    const char *unknown_palette; /* a --colors that is not known, which that script allows */
    bool hash;
    bool random;
    bool consistent_palette;
    bool color_by_width;
    struct gradient background; /* these four are NO_COLOR unless given */
    color_t search_color;
    color_t stroke_color;
    color_t ui_color;

    bool no_javascript;
    size_t most_embedded_frames;
};

/* The stroke_color of --stroke-color=none. */
#define NO_STROKE (NO_COLOR - 1)

#define OLD_NAME "flamegraph.pl"

#define DEFAULT_WIDTH 1200

/* The blank at the left and right of the frames, in pixels. */
#define SIDE_MARGIN 10

extern const struct flamegraph_settings flamegraph_defaults;

/* The table for a struct flamegraph_settings. */
extern const struct option flamegraph_options[];

void flamegraph_settings_deinit(struct flamegraph_settings *settings);
