#include "render/flamegraph/settings.h"

#include "common/cli/spelling.h"

/* Keeps every coordinate in a range that prints plainly and that browsers draw. */
#define MAX_SIZE 1000000

const struct flamegraph_settings flamegraph_defaults = {
    .subtitle = "",
    .notes = "",
    .count_name = "samples",
    .name_type = "Function:",
    .frame_height = 16,
    .min_width = {.value = 0.1},
    .font_type = "Verdana",
    .font_size = 12,
    .font_width = 0.59,
    .factor = 1,
    .background = {NO_COLOR, NO_COLOR},
    .search_color = NO_COLOR,
    .stroke_color = NO_COLOR,
    .ui_color = NO_COLOR,
    .most_embedded_frames = 1000000,
};

void flamegraph_settings_deinit(struct flamegraph_settings *settings)
{
    array_deinit(&settings->bases);
}

static bool set_between(double *field, const char *value, double above, double most,
                        struct buffer *error)
{
    if (option_number(field, value, error) && *field > above && *field <= most)
        return true;
    error->len = 0;
    buffer_printf(error, "wants a number above %.0f, and %.0f at most", above, most);
    return false;
}

static bool set_size(void *field, const char *value, struct buffer *error)
{
    return set_between(field, value, 0, MAX_SIZE, error);
}

static bool set_width(void *field, const char *value, struct buffer *error)
{
    return set_between(field, value, 2 * SIDE_MARGIN, MAX_SIZE, error);
}

static bool set_factor(void *field, const char *value, struct buffer *error)
{
    return set_between(field, value, 0, 1e18, error);
}

/* "0.5" is pixels, "0.5%" a share of the whole. */
static bool set_min_width(void *field, const char *value, struct buffer *error)
{
    struct str number = str_from(value);
    bool is_percent = str_eat_suffix(&number, STR("%"));
    weight_t parsed;
    if (!weight_parse(number, &parsed)) {
        buffer_add(error, STR("wants pixels, as in 0.5, or a percentage, as in 0.5%"));
        return false;
    }
    *(struct min_width *)field = (struct min_width){weight_to_double(parsed), is_percent, true};
    return true;
}

/* Here and for the background, wrappers pass an empty value for the default. */
static bool set_total(void *field, const char *value, struct buffer *error)
{
    if (!*value)
        return true;
    if (weight_parse(str_from(value), field) && !weight_overflowed(*(weight_t *)field))
        return true;
    buffer_add(error, STR("wants a number from 0 to 2^64 - 1"));
    return false;
}

static bool set_color(void *field, const char *value, struct buffer *error)
{
    if (color_parse(str_from(value), field))
        return true;
    buffer_add(error, STR("wants a colour, as in '#e600e6'"));
    return false;
}

static bool set_stroke(void *field, const char *value, struct buffer *error)
{
    *(color_t *)field = NO_STROKE;
    return spelling_is_equal(str_from(value), "none") || set_color(field, value, error);
}

static bool set_background(void *field, const char *value, struct buffer *error)
{
    static const char *const names[] = {"yellow", "blue", "green", "grey", "gray", NULL};
    struct gradient *background = field;
    if (!*value)
        return true;
    if (value[0] == '#') {
        bool is_color = set_color(&background->from, value, error);
        background->to = background->from;
        return is_color;
    }
    int choice = spelling_choose(str_from(value), names, error);
    if (choice >= 0)
        *background = palette_backgrounds[choice > BACKGROUND_GREY ? BACKGROUND_GREY : choice];
    return choice >= 0;
}

static bool set_palette(void *field, const char *value, struct buffer *error)
{
    struct flamegraph_settings *settings = field;
    int choice = spelling_choose(str_from(value), palette_names, error);
    settings->palette = choice < 0 ? PALETTE_HOT : (enum palette_name)choice;
    settings->unknown_palette = choice < 0 ? value : NULL;
    return choice >= 0 || settings->old_name;
}

static const char *const old_names[] = {OLD_NAME, NULL};
static const char *const sort_names[] = {"name", "weight", NULL};

#define FIELD(member) .offset = offsetof(struct flamegraph_settings, member)
#define INHERITED .is_inherited = true

const struct option flamegraph_options[] = {
    {"title", INHERITED, .value = "TEXT", .set = option_text, FIELD(title),
     .help = "the heading (what was recorded)"},
    {"subtitle", INHERITED, .value = "TEXT", .set = option_text, FIELD(subtitle),
     .help = "a second line under the heading (the count of samples)"},
    {"countname", INHERITED, .value = "TEXT", .set = option_text, FIELD(count_name),
     .help = "what the weights count (samples); the viewer scales units of time and size"},
    {"nametype", INHERITED, .value = "TEXT", .set = option_text, FIELD(name_type),
     .help = "what the details call a frame (Function:)"},
    {"notes", INHERITED, .value = "TEXT", .set = option_text, FIELD(notes),
     .help = "keep TEXT in the file, unseen"},
    {"nameattr", INHERITED, .value = "FILE", .set = option_text, FIELD(attribute_file),
     .help = "give frames the links, tooltips and attributes that FILE lists"},

    {"reverse", INHERITED, .set = option_flag, FIELD(reverse),
     .help = "reverse the stacks, to merge them from the innermost frame"},
    {"inverted", 'i', INHERITED, .set = option_flag, FIELD(inverted),
     .help = "draw an icicle graph, with the root at the top"},
    {"flamechart", INHERITED, .set = option_flag, FIELD(flame_chart),
     .help = "keep the order of the input, merging only neighbours"},
    {"sort", .value = "ORDER", .choices = sort_names, FIELD(sort),
     .help = "order a frame's children (name)"},
    {"base", .value = "FUNC", .set = option_list, FIELD(bases),
     .help = "draw only the stacks with this frame, starting there; may be repeated"},
    {"total", INHERITED, .value = "N", .set = set_total, FIELD(total),
     .help = "the weight of the full width, to draw several graphs to one scale"},
    {"factor", INHERITED, .value = "N", .set = set_factor, FIELD(factor),
     .help = "multiply the counts that are shown by N"},
    {"negate", INHERITED, .set = option_flag, FIELD(negate),
     .help = "swap the hues and signs of a differential"},
    {"no-diff", .set = option_flag, FIELD(no_diff),
     .help = "take a second number on every line for the end of a name"},

    {"width", INHERITED, .value = "PIXELS", .set = set_width, FIELD(width),
     .help = "a fixed width (1200, and the viewer fills the window)"},
    {"height", INHERITED, .value = "PIXELS", .set = set_size, FIELD(frame_height),
     .help = "the height of a frame (16)"},
    {"minwidth", INHERITED, .value = "N[%]", .set = set_min_width, FIELD(min_width),
     .help = "leave narrower frames out of the file (by default, the picture has those of 0.1 "
             "pixels and the viewer has all)"},
    {"fonttype", INHERITED, .value = "FONT", .set = option_text, FIELD(font_type),
     .help = "the font family (Verdana)"},
    {"fontsize", INHERITED, .value = "PIXELS", .set = set_size, FIELD(font_size),
     .help = "the font size (12)"},
    {"fontwidth", INHERITED, .value = "N", .set = set_size, FIELD(font_width),
     .help = "the average width of a character, over the font size (0.59)"},

    {"colors", 'c', INHERITED, .value = "PALETTE", .choices = palette_names, .takes_others = true,
     .set = set_palette, .help = "the palette (hot)"},
    {"bgcolors", INHERITED, .value = "COLOR", .set = set_background, FIELD(background),
     .help = "yellow, blue, green, grey or #rrggbb, whatever the system's dark mode says"},
    {"hash", INHERITED, .set = option_flag, FIELD(hash),
     .help = "give names that begin alike similar shades"},
    {"random", INHERITED, .set = option_flag, FIELD(random), .help = "pick new shades on each run"},
    {"cp", INHERITED, .set = option_flag, FIELD(consistent_palette),
     .help = "take colours from ./palette.map, and add the new ones to it"},
    {"colordiffusion", .set = option_flag, FIELD(color_by_width),
     .help = "the wider a frame, the redder"},
    {"search-color", .value = "COLOR", .set = set_color, FIELD(search_color),
     .help = "the colour of matches (#e600e6)"},
    {"stroke-color", .value = "COLOR", .set = set_stroke, FIELD(stroke_color),
     .help = "the colour of the frames' outlines, or none"},
    {"uicolor", .value = "COLOR", .set = set_color, FIELD(ui_color),
     .help = "the colour of the heading, controls and details"},
    {"no-javascript", .set = option_flag, FIELD(no_javascript),
     .help = "write the picture alone, without the viewer"},

    {"as", .value = "SCRIPT", .choices = old_names, .set = option_text, FIELD(old_name),
     .help = "as the first option: draw with a palette that is not known, as that script does"},
    {"deterministic", .help = "ignored: a name always has the same colour"},
    {"truncate-text-right", .help = "ignored: labels are always cut on the right"},
    {"encoding", INHERITED, .value = "NAME", .help = "ignored: the file is always UTF-8"},
    {"no-sort", .help = "ignored: the input may be in any order"},
    {"pretty-xml", .help = "ignored"},
    {0},
};
