#include "common/view/color.h"

#include <math.h>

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
