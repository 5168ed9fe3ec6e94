/* Palettes: a name's hue comes from the kind of code it is, and its shade from its letters. */
#pragma once

#include "common/view/color.h"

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

/* For each palette_name, and then NULL. */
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

/* One kind of frame. A palette's last rule has no test, and takes all the other names. */
struct hue_rule {
    bool (*applies)(struct str name);
    const struct gradient *hue;
    const char *meaning; /* for the legend; NULL where an earlier rule has said it */
};

struct palette {
    const struct hue_rule *rules;
    struct gradient background;
    color_t search; /* a colour that stands out among the others */
    color_t more;   /* for the largest growth in a differential */
    color_t less;   /* for the largest drop */
};

struct palette palette_get(enum palette_name name);

/* Both take a name as it is in the input, with its mark. A shade is from 0 to 1. */
struct gradient palette_hue(const struct palette *palette, struct str name);
double palette_shade(enum shading shading, struct str name);
