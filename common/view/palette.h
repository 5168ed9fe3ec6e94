/*
 * Colours and palettes. Under a palette, the kind of code that a name stands for picks a hue, which
 * is a gradient, and the name's letters pick a shade within that gradient.
 */
#pragma once

#include "common/base/names.h"
#include "common/base/pattern.h"

typedef uint32_t color_t; /* 0xRRGGBB */

#define NO_COLOR UINT32_MAX
#define BLACK 0x000000
#define WHITE 0xffffff

struct gradient {
    color_t from;
    color_t to;
};

/* A share of 0 gives `from`, and 1 gives `to`. */
color_t color_blend(struct gradient gradient, double share);

/* All three are from 0 to 1. For the hue, that is one turn of the colour wheel. */
color_t color_from_hsl(double hue, double saturation, double lightness);

/* Whether light text reads better on it than dark. */
bool color_is_dark(color_t color);

/* "#e600e6" or "rgb(230, 0, 230)". */
bool color_parse(struct str text, color_t *color);

/* Adds "rgb(230,0,230)". */
void color_print(struct buffer *out, color_t color);

/* The colours that some names must keep. Empty when zeroed. */
struct color_map {
    struct names names;
    ARRAY(color_t) colors; /* by the name's id */
};

/* Returns the name's colour in the map. A name that is not there yet is added with `offered`. */
color_t color_map_settle(struct color_map *map, struct str name, color_t offered);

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

/* What --colors calls each palette_name. The list ends in NULL. */
extern const char *const palette_names[];

enum background {
    BACKGROUND_YELLOW,
    BACKGROUND_BLUE,
    BACKGROUND_GREEN,
    BACKGROUND_GREY,
};

extern const struct gradient palette_backgrounds[];

/* How a name gets its shade within its hue. */
enum shading {
    SHADE_BY_NAME,
    SHADE_BY_PREFIX, /* names that begin alike get similar shades */
    SHADE_AT_RANDOM,
};

/* One kind of frame. A palette's last rule has no pattern, and takes all the other names. */
struct hue_rule {
    const char *pattern;
    const struct gradient *hue;
    const char *meaning; /* for the legend; NULL where an earlier rule has said it */
};

struct palette {
    const struct hue_rule *rules;
    struct pattern_table patterns; /* of the rules */
    struct gradient background;
    color_t search; /* a colour that stands out among the others */
    color_t more;   /* for the largest growth in a differential */
    color_t less;   /* for the largest drop */
};

void palette_init(struct palette *palette, enum palette_name name);
void palette_deinit(struct palette *palette);

/* Both take a name as it is in the input, with its mark. A shade is from 0 to 1. */
struct gradient palette_hue(struct palette *palette, struct str name);
double palette_shade(enum shading shading, struct str name);
