#include "common/view/palette.h"

#include <math.h>

#include "common/profile/frame.h"

enum channel {
    RED = 16,
    GREEN = 8,
    BLUE = 0,
};

static unsigned channel_of(color_t color, enum channel channel)
{
    return color >> channel & 0xff;
}

static color_t blend_channel(struct gradient gradient, double share, enum channel channel)
{
    double from = channel_of(gradient.from, channel);
    double to = channel_of(gradient.to, channel);
    return (color_t)lround(from + (to - from) * share) << channel;
}

color_t color_blend(struct gradient gradient, double share)
{
    return blend_channel(gradient, share, RED) | blend_channel(gradient, share, GREEN) |
           blend_channel(gradient, share, BLUE);
}

/* A channel is full within a sixth of a turn from its own hue, and fades over the next sixth. */
static color_t channel_from_hsl(double turns_away, double saturation, double lightness)
{
    double strength = fmin(fmax(2 - 6 * fabs(remainder(turns_away, 1)), 0), 1);
    double chroma = saturation * (1 - fabs(2 * lightness - 1));
    return (color_t)lround(0xff * (lightness + chroma * (strength - 0.5)));
}

color_t color_from_hsl(double hue, double saturation, double lightness)
{
    return channel_from_hsl(hue, saturation, lightness) << RED |
           channel_from_hsl(hue - 1 / 3.0, saturation, lightness) << GREEN |
           channel_from_hsl(hue - 2 / 3.0, saturation, lightness) << BLUE;
}

/* By the luma of ITU-R BT.601. */
bool color_is_dark(color_t color)
{
    double luma = 0.299 * channel_of(color, RED) + 0.587 * channel_of(color, GREEN) +
                  0.114 * channel_of(color, BLUE);
    return luma < 128;
}

/* "230, 0, 230" */
static bool parse_channels(struct str text, color_t *color)
{
    *color = 0;
    for (int i = 0; i < 3; i++) {
        uint64_t value;
        if (!str_to_u64(str_trim(str_take_until(&text, ',')), &value) || value > 0xff)
            return false;
        *color = *color << 8 | (color_t)value;
    }
    return !text.len;
}

bool color_parse(struct str text, color_t *color)
{
    if (str_eat_prefix(&text, STR("rgb(")))
        return str_eat_suffix(&text, STR(")")) && parse_channels(text, color);

    uint64_t value;
    if (!str_eat_prefix(&text, STR("#")) || text.len != 6 || !str_hex_to_u64(text, &value))
        return false;
    *color = (color_t)value;
    return true;
}

void color_print(struct buffer *out, color_t color)
{
    buffer_add(out, STR("rgb("));
    buffer_add_u64(out, channel_of(color, RED));
    buffer_add_byte(out, ',');
    buffer_add_u64(out, channel_of(color, GREEN));
    buffer_add_byte(out, ',');
    buffer_add_u64(out, channel_of(color, BLUE));
    buffer_add_byte(out, ')');
}

color_t color_map_settle(struct color_map *map, struct str name, color_t offered)
{
    name_id id = names_intern(&map->names, name);
    if (id == map->colors.count)
        array_push(&map->colors, offered);
    return map->colors.items[id];
}

const char *const palette_names[] = {"hot",    "mem",        "io",     "wakeup", "chain",  "java",
                                     "js",     "perl",       "python", "rust",   "red",    "green",
                                     "blue",   "aqua",       "yellow", "purple", "orange", "wall",
                                     "module", "colorblind", NULL};

const struct gradient palette_backgrounds[] = {
    [BACKGROUND_YELLOW] = {0xeeeeee, 0xeeeeb0},
    [BACKGROUND_BLUE] = {0xeeeeee, 0xe0e0ff},
    [BACKGROUND_GREEN] = {0xeef2ee, 0xe0ffe0},
    [BACKGROUND_GREY] = {0xf8f8f8, 0xe8e8e8},
};

/* The hue families that flame graph readers know. */
static const struct gradient hot = {0xe43c14, 0xffe137};
static const struct gradient warm = {0xf0783c, 0xffaa46};
static const struct gradient mem = {0x00be14, 0x00f0d2};
static const struct gradient io = {0x7373d7, 0x9b9bf8};
static const struct gradient red = {0xd23c3c, 0xff8282};
static const struct gradient green = {0x32c832, 0x6eff6e};
static const struct gradient blue = {0x7373e6, 0x9b9bff};
static const struct gradient aqua = {0x32a5a5, 0x6edcdc};
static const struct gradient yellow = {0xafaf32, 0xe6e646};
static const struct gradient purple = {0xbe50be, 0xff8cff};
static const struct gradient orange = {0xc86400, 0xff9b00};
static const struct gradient grey = {0xc8c8c8, 0xdcdcdc};

/* Around Okabe and Ito's colours, which stay apart under the common colour blindnesses. */
static const struct gradient safe_blue = {0x46a0dc, 0xa5d7f7};
static const struct gradient safe_orange = {0xdc8c00, 0xf5b43c};
static const struct gradient safe_green = {0x009e73, 0x2db48c};
static const struct gradient safe_pink = {0xd79bbe, 0xebc3dc};

/* The kinds of code, as patterns for a name with its mark. */
#define KERNEL "_\\[k]$"
#define JITTED "_\\[j]$"
#define INLINED "_\\[i]$"
#define WAKER "_\\[w]$"
#define SCOPED "::"
#define PERL "Perl|\\.pl"

/* "Ljava/lang/String;::hashCode" from perf-map-agent, or "Foo:::bar". */
#define JAVA "^L?(?:javax?|jdk|net|org|com|io|sun)/|:::"

/* "handle /srv/app.js:12", or the lone blank of an anonymous function; and "Builtin:ArrayPush". */
#define JAVASCRIPT "^[^/]*/.*\\.js|^ $"
#define JITTED_WITH_PATH "^[^/]*/.*" JITTED
#define V8_BUILTIN ":"

/* "main (app.py:7)", or "py::main:/srv/app.py" from Python's own perf support. */
#define PYTHON "\\.py|^py::"
#define PYTHON_PACKAGE "site-packages|dist-packages"
#define PYTHON_LIBRARY "lib(?:64)?/python|<frozen |<built-in"

/* "std::rt::lang_start", "<alloc::vec::Vec<T> as core::ops::Drop>::drop" */
#define RUST_LIBRARY "^<?(?:core|std|alloc)::"

#define RULES(...) ((const struct hue_rule[]){__VA_ARGS__})
#define ONE_HUE(hue) RULES({NULL, &(hue), "Shades only tell names apart"})

static const struct {
    enum background background;
    const struct hue_rule *rules;
} palettes[] = {
    [PALETTE_HOT] = {BACKGROUND_YELLOW, ONE_HUE(hot)},
    [PALETTE_MEM] = {BACKGROUND_GREEN, ONE_HUE(mem)},
    [PALETTE_IO] = {BACKGROUND_BLUE, ONE_HUE(io)},
    [PALETTE_WAKEUP] = {BACKGROUND_BLUE, ONE_HUE(aqua)},
    [PALETTE_CHAIN] = {BACKGROUND_BLUE,
                       RULES({WAKER, &aqua, "Woken by"}, {NULL, &blue, "Blocked"})},
    [PALETTE_JAVA] = {BACKGROUND_YELLOW,
                      RULES({JITTED, &green, "Java"}, {INLINED, &aqua, "Inlined"},
                            {JAVA, &green, NULL}, {SCOPED, &yellow, "C++"},
                            {KERNEL, &orange, "Kernel"}, {NULL, &red, "Native"})},
    [PALETTE_JS] = {BACKGROUND_YELLOW, RULES({JITTED_WITH_PATH, &green, "JavaScript"},
                                             {JITTED, &aqua, "Built-in"}, {SCOPED, &yellow, "C++"},
                                             {JAVASCRIPT, &green, NULL}, {V8_BUILTIN, &aqua, NULL},
                                             {KERNEL, &orange, "Kernel"}, {NULL, &red, "Native"})},
    [PALETTE_PERL] = {BACKGROUND_YELLOW,
                      RULES({SCOPED, &yellow, "C++"}, {PERL, &green, "Perl"},
                            {KERNEL, &orange, "Kernel"}, {NULL, &red, "Native"})},
    [PALETTE_PYTHON] = {BACKGROUND_YELLOW,
                        RULES({PYTHON_PACKAGE, &aqua, "Packages"},
                              {PYTHON_LIBRARY, &yellow, "Standard library"},
                              {PYTHON, &green, "Python"}, {KERNEL, &orange, "Kernel"},
                              {NULL, &red, "Native"})},
    [PALETTE_RUST] = {BACKGROUND_YELLOW, RULES({KERNEL, &orange, "Kernel"},
                                               {RUST_LIBRARY, &yellow, "Standard library"},
                                               {SCOPED, &aqua, "Crates"}, {NULL, &red, "Native"})},
    [PALETTE_RED] = {BACKGROUND_GREY, ONE_HUE(red)},
    [PALETTE_GREEN] = {BACKGROUND_GREY, ONE_HUE(green)},
    [PALETTE_BLUE] = {BACKGROUND_GREY, ONE_HUE(blue)},
    [PALETTE_AQUA] = {BACKGROUND_GREY, ONE_HUE(aqua)},
    [PALETTE_YELLOW] = {BACKGROUND_GREY, ONE_HUE(yellow)},
    [PALETTE_PURPLE] = {BACKGROUND_GREY, ONE_HUE(purple)},
    [PALETTE_ORANGE] = {BACKGROUND_GREY, ONE_HUE(orange)},
    [PALETTE_WALL] = {BACKGROUND_GREY, RULES({NULL, &warm, "Running"})},
    [PALETTE_MODULE] = {BACKGROUND_GREY, RULES({NULL, &grey, "No module"})},
    [PALETTE_COLORBLIND] = {BACKGROUND_GREY,
                            RULES({KERNEL, &safe_orange, "Kernel"},
                                  {JITTED, &safe_green, "JIT-compiled"},
                                  {INLINED, &safe_pink, "Inlined"}, {NULL, &safe_blue, "Other"})},
};

void palette_init(struct palette *palette, enum palette_name name)
{
    bool is_safe = name == PALETTE_COLORBLIND;
    *palette = (struct palette){
        .rules = palettes[name].rules,
        .background = palette_backgrounds[palettes[name].background],
        .search = is_safe || name == PALETTE_PURPLE ? 0xfff03c : 0xe600e6,
        /* Short of pure red and blue, on which black labels cannot be read. */
        .more = is_safe ? 0xe67800 : 0xff3c3c,
        .less = is_safe ? 0x3296dc : 0x6464ff,
    };
    for (const struct hue_rule *rule = palette->rules; rule->pattern; rule++)
        pattern_table_add(&palette->patterns, rule->pattern, NULL);
}

void palette_deinit(struct palette *palette)
{
    pattern_table_deinit(&palette->patterns);
}

/* From 0 to 1, the same on every machine: FNV-1a, stirred so that its last byte counts too. */
static double shade_of(struct str text)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < text.len; i++)
        hash = (hash ^ (unsigned char)text.data[i]) * 0x01000193;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6d;
    return hash / (double)UINT32_MAX;
}

double palette_shade(enum shading shading, struct str name)
{
    name = frame_without_last_mark(name);
    if (shading != SHADE_BY_PREFIX)
        return shading == SHADE_AT_RANDOM ? drand48() : shade_of(name);

    /* vfs_read should look like vfs_write. DTrace's "module`" before a name does not count. */
    size_t backtick = str_find_byte(name, '`');
    struct str function = backtick == STR_NOWHERE ? name : str_skip(name, backtick + 1);
    return 0.9 * shade_of(str_head(function, 3)) + 0.1 * shade_of(function);
}

struct gradient palette_hue(struct palette *palette, struct str name)
{
    size_t row;
    bool is_found = pattern_table_match(&palette->patterns, ALL_ROWS, name, &row);
    return *palette->rules[is_found ? row : palette->patterns.count].hue;
}
