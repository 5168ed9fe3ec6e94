/* What flamegraph's command line says. Another program may link this, with color.c alone. */
#pragma once

#include "common/cli/options.h"
#include "common/profile/weight.h"
#include "render/flamegraph/paint/color.h"

/* In the order of the choices of --colors. */
enum palette_name {
    PALETTE_HOT,
    PALETTE_MEM,
    PALETTE_IO,
    PALETTE_WAKEUP,
    PALETTE_CHAIN,
    PALETTE_JAVA,
    PALETTE_JS,
    PALETTE_PERL,
    PALETTE_PYTHON,
    PALETTE_RUST,
    PALETTE_RED,
    PALETTE_GREEN,
    PALETTE_BLUE,
    PALETTE_AQUA,
    PALETTE_YELLOW,
    PALETTE_PURPLE,
    PALETTE_ORANGE,
    PALETTE_WALL,
    PALETTE_MODULE,
    PALETTE_COLORBLIND,
};

enum sort_order {
    SORT_NAME,
    SORT_WEIGHT,
};

struct min_width {
    double value;
    bool is_percent;
    bool is_given;
};

struct flamegraph_settings {
    const char *title; /* NULL: named after the kind of graph */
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

    const char *old_name; /* of the script that the program stands in for, or NULL */
    enum palette_name palette;
    const char *unknown_palette; /* which that script does not refuse */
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

/* Its fields lie in a struct flamegraph_settings. */
extern const struct option flamegraph_options[];

void flamegraph_settings_deinit(struct flamegraph_settings *settings);
