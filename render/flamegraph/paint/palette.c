#include "render/flamegraph/paint/palette.h"

#include <stdlib.h>

#include "common/profile/frame.h"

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

static bool is_kernel(struct str name)
{
    return frame_last_mark(name) == 'k';
}

static bool is_jitted(struct str name)
{
    return frame_last_mark(name) == 'j';
}

static bool is_inlined(struct str name)
{
    return frame_last_mark(name) == 'i';
}

static bool is_waker(struct str name)
{
    return frame_last_mark(name) == 'w';
}

static bool is_scoped(struct str name)
{
    return str_contains(name, STR("::"));
}

static bool starts_with_any(struct str name, const char *const *prefixes)
{
    while (*prefixes && !str_starts_with(name, str_from(*prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

/* "Ljava/lang/String;::hashCode" from perf-map-agent, or "Foo:::bar". */
static bool is_java(struct str name)
{
    static const char *const packages[] = {"java/", "javax/", "jdk/", "net/", "org/",
                                           "com/",  "io/",    "sun/", NULL};
    str_eat_prefix(&name, STR("L"));
    return starts_with_any(name, packages) || str_contains(name, STR(":::"));
}

static bool is_jitted_with_path(struct str name)
{
    return is_jitted(name) && str_contains(name, STR("/"));
}

/* "handle /srv/app.js:12", or the lone blank of an anonymous function. */
static bool is_javascript(struct str name)
{
    return str_contains(str_skip(name, str_find_byte(name, '/')), STR(".js")) ||
           str_equal(name, STR(" "));
}

/* "Builtin:ArrayPush" */
static bool is_v8_builtin(struct str name)
{
    return str_contains(name, STR(":"));
}

static bool is_perl(struct str name)
{
    return str_contains(name, STR("Perl")) || str_contains(name, STR(".pl"));
}

static bool is_python_package(struct str name)
{
    return str_contains(name, STR("site-packages")) || str_contains(name, STR("dist-packages"));
}

/* "loads (/usr/lib/python3.11/json/__init__.py:346)", "<frozen importlib._bootstrap>" */
static bool is_python_library(struct str name)
{
    return str_contains(name, STR("lib/python")) || str_contains(name, STR("lib64/python")) ||
           str_contains(name, STR("<frozen ")) || str_contains(name, STR("<built-in"));
}

/* "main (app.py:7)", or "py::main:/srv/app.py" from Python's own perf support. */
static bool is_python(struct str name)
{
    return str_contains(name, STR(".py")) || str_starts_with(name, STR("py::"));
}

/* "std::rt::lang_start", "<alloc::vec::Vec<T> as core::ops::Drop>::drop" */
static bool is_rust_library(struct str name)
{
    static const char *const crates[] = {"core::", "std::", "alloc::", NULL};
    str_eat_prefix(&name, STR("<"));
    return starts_with_any(name, crates);
}

#define RULES(...) ((const struct hue_rule[]){__VA_ARGS__})
#define ONE_HUE(hue) RULES({NULL, &(hue), "Shades only tell names apart"})

static const struct hue_rule *const rules[] = {
    [PALETTE_HOT] = ONE_HUE(hot),
    [PALETTE_MEM] = ONE_HUE(mem),
    [PALETTE_IO] = ONE_HUE(io),
    [PALETTE_WAKEUP] = ONE_HUE(aqua),
    [PALETTE_CHAIN] = RULES({is_waker, &aqua, "Waker"}, {NULL, &blue, "Blocked"}),
    [PALETTE_JAVA] =
        RULES({is_jitted, &green, "Java"}, {is_inlined, &aqua, "Inlined"}, {is_java, &green, NULL},
              {is_scoped, &yellow, "C++"}, {is_kernel, &orange, "Kernel"}, {NULL, &red, "Native"}),
    [PALETTE_JS] =
        RULES({is_jitted_with_path, &green, "JavaScript"}, {is_jitted, &aqua, "Built-in"},
              {is_scoped, &yellow, "C++"}, {is_javascript, &green, NULL},
              {is_v8_builtin, &aqua, NULL}, {is_kernel, &orange, "Kernel"}, {NULL, &red, "Native"}),
    [PALETTE_PERL] = RULES({is_scoped, &yellow, "C++"}, {is_perl, &green, "Perl"},
                           {is_kernel, &orange, "Kernel"}, {NULL, &red, "Native"}),
    [PALETTE_PYTHON] = RULES(
        {is_python_package, &aqua, "Packages"}, {is_python_library, &yellow, "Standard library"},
        {is_python, &green, "Python"}, {is_kernel, &orange, "Kernel"}, {NULL, &red, "Native"}),
    [PALETTE_RUST] =
        RULES({is_kernel, &orange, "Kernel"}, {is_rust_library, &yellow, "Standard library"},
              {is_scoped, &aqua, "Crates"}, {NULL, &red, "Native"}),
    [PALETTE_RED] = ONE_HUE(red),
    [PALETTE_GREEN] = ONE_HUE(green),
    [PALETTE_BLUE] = ONE_HUE(blue),
    [PALETTE_AQUA] = ONE_HUE(aqua),
    [PALETTE_YELLOW] = ONE_HUE(yellow),
    [PALETTE_PURPLE] = ONE_HUE(purple),
    [PALETTE_ORANGE] = ONE_HUE(orange),
    [PALETTE_WALL] = RULES({NULL, &warm, "Running"}),
    [PALETTE_MODULE] = RULES({NULL, &grey, "No module"}),
    [PALETTE_COLORBLIND] =
        RULES({is_kernel, &safe_orange, "Kernel"}, {is_jitted, &safe_green, "JIT-compiled"},
              {is_inlined, &safe_pink, "Inlined"}, {NULL, &safe_blue, "Other"}),
};

static struct gradient background_of(enum palette_name name)
{
    switch (name) {
    case PALETTE_HOT:
    case PALETTE_JAVA:
    case PALETTE_JS:
    case PALETTE_PERL:
    case PALETTE_PYTHON:
    case PALETTE_RUST:
        return (struct gradient)BACKGROUND_YELLOW;
    case PALETTE_MEM:
        return (struct gradient)BACKGROUND_GREEN;
    case PALETTE_IO:
    case PALETTE_WAKEUP:
    case PALETTE_CHAIN:
        return (struct gradient)BACKGROUND_BLUE;
    default:
        return (struct gradient)BACKGROUND_GREY;
    }
}

struct palette palette_get(enum palette_name name)
{
    bool is_safe = name == PALETTE_COLORBLIND;
    return (struct palette){
        .rules = rules[name],
        .background = background_of(name),
        .search = is_safe || name == PALETTE_PURPLE ? 0xfff03c : 0xe600e6,
        /* Short of pure red and blue, on which black labels cannot be read. */
        .more = is_safe ? 0xe67800 : 0xff3c3c,
        .less = is_safe ? 0x3296dc : 0x6464ff,
    };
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

/* Mostly by the first letters, so that vfs_read is like vfs_write. DTrace's "module`" is not one.
 */
static double shade_by_prefix(struct str name)
{
    size_t backtick = str_find_byte(name, '`');
    struct str function = backtick == STR_NOWHERE ? name : str_skip(name, backtick + 1);
    return 0.9 * shade_of(str_head(function, 3)) + 0.1 * shade_of(function);
}

bool palette_is_separator(struct str name)
{
    return str_equal(name, STR("-")) || str_equal(name, STR("--"));
}

color_t palette_shade(const struct flamegraph_settings *settings, struct gradient hue,
                      struct str name)
{
    if (settings->hash)
        return color_blend(hue, shade_by_prefix(frame_without_last_mark(name)));
    return color_blend(hue, settings->random ? drand48() : shade_of(frame_without_last_mark(name)));
}

color_t palette_color(const struct flamegraph_settings *settings, struct str name)
{
    if (palette_is_separator(name))
        return name.len == 1 ? 0xc8c8c8 : 0xa0a0a0;

    const struct hue_rule *rule = rules[settings->palette];
    while (rule->applies && !rule->applies(name))
        rule++;
    return palette_shade(settings, *rule->hue, name);
}
