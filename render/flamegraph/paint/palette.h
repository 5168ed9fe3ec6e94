/* Palettes: a name's hue comes from the kind of code it is, and its shade from its letters. */
#pragma once

#include "render/flamegraph/settings.h"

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
    color_t less;
};

struct palette palette_get(enum palette_name name);

/* The name is as in the input, with its mark. */
color_t palette_color(const struct flamegraph_settings *settings, struct str name);

/* The same in a given hue. */
color_t palette_shade(const struct flamegraph_settings *settings, struct gradient hue,
                      struct str name);

/* "-" and "--" are no functions: they part user from kernel stacks, and sleepers from wakers. */
bool palette_is_separator(struct str name);
