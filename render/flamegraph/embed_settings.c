#include "render/flamegraph/embed_settings.h"

#include <inttypes.h>

#include "common/profile/clock.h"
#include "common/profile/units.h"
#include "render/flamegraph/paint/xml.h"

/* Every member and element is written with a comma after it. This drops the last one. */
static void close_list(struct buffer *out, char bracket)
{
    if (str_last(buffer_str(out)) == ',')
        out->len--;
    buffer_add_byte(out, bracket);
    buffer_add_byte(out, ',');
}

static void add_text(struct buffer *out, struct str key, struct str value)
{
    xml_add_json_string(out, key);
    buffer_add_byte(out, ':');
    xml_add_json_string(out, value);
    buffer_add_byte(out, ',');
}

static void add_number(struct buffer *out, const char *key, double value)
{
    buffer_printf(out, "\"%s\":%.17g,", key, value);
}

static void add_flag(struct buffer *out, const char *key, bool value)
{
    buffer_printf(out, "\"%s\":%s,", key, value ? "true" : "false");
}

/* --negate is about the input, and must not turn a comparison of two ranges of time round. */
static bool is_negated(const struct graph *graph)
{
    return graph->settings->negate && graph_is_differential(graph);
}

static void add_colors(struct buffer *out, const struct graph *graph)
{
    const struct palette *palette = &graph->palette;
    bool negate = is_negated(graph);
    buffer_add(out, STR("\"colors\":{"));
    add_number(out, "search", palette->search);
    add_number(out, "more", negate ? palette->less : palette->more);
    add_number(out, "less", negate ? palette->more : palette->less);
    add_number(out, "narrow", WIDTH_COLORS.from);
    add_number(out, "wide", WIDTH_COLORS.to);
    add_number(out, "waiting", WAITING_COLOR);
    close_list(out, '}');
}

static void add_legend_entry(struct buffer *out, color_t color, const char *meaning)
{
    if (meaning)
        buffer_printf(out, "[%u,\"%s\"],", color, meaning);
}

static void add_module_entries(struct buffer *out, const struct module_hues *hues)
{
    for (size_t i = 0; i < hues->ranked.count && i < MAX_LEGEND_MODULES; i++) {
        buffer_printf(out, "[%u,", color_blend(hues->ranked.items[i].hue, 0.5));
        xml_add_json_string(out, str_basename(hues->ranked.items[i].module));
        buffer_add(out, STR("],"));
    }
}

static void add_legend(struct buffer *out, const struct graph *graph)
{
    buffer_add(out, STR("\"legend\":["));
    if (graph_is_differential(graph)) {
        add_legend_entry(out, graph->palette.more, "Grew");
        add_legend_entry(out, COLOR_WHITE, "Unchanged");
        add_legend_entry(out, graph->palette.less, "Shrank");
    } else if (graph->settings->color_by_width) {
        add_legend_entry(out, WIDTH_COLORS.from, "Narrow");
        add_legend_entry(out, WIDTH_COLORS.to, "Wide");
    } else {
        add_module_entries(out, &graph->module_hues);
        const struct hue_rule *rule = graph->palette.rules;
        do
            add_legend_entry(out, color_blend(*rule->hue, 0.5), rule->meaning);
        while (rule++->applies);
        if (graph->waiting)
            add_legend_entry(out, WAITING_COLOR, "Waiting");
    }
    close_list(out, ']');
}

static void add_attribute_list(struct buffer *out, const char *key, const attribute_list *list)
{
    buffer_printf(out, "\"%s\":{", key);
    array_for_each(attribute, list)
        add_text(out, attribute->name, attribute->value);
    close_list(out, '}');
}

static void add_name_attributes(struct buffer *out, const struct graph *graph, struct str name,
                                size_t line)
{
    const struct frame_attributes *custom = nameattr_find(graph->attributes, name);
    if (!custom)
        return;
    buffer_printf(out, "\"%zu\":{", line);
    if (custom->title.data)
        add_text(out, STR("title"), custom->title);
    add_attribute_list(out, "group", &custom->group);
    add_attribute_list(out, "link", &custom->link);
    close_list(out, '}');
}

static void add_attributes(struct buffer *out, const struct graph *graph,
                           const struct embedded *data)
{
    buffer_add(out, STR("\"attributes\":{"));
    add_name_attributes(out, graph, graph_name(graph, NO_NAME), ROOT_LINE);
    for (size_t line = FIRST_SORTED_LINE; line < data->names->texts.count; line++)
        add_name_attributes(out, graph, data->names->texts.items[line], line);
    close_list(out, '}');
}

static void add_renamings(struct buffer *out, const struct embedded_names *names)
{
    buffer_add(out, STR("\"renamings\":["));
    array_for_each(renaming, &names->renamings)
        buffer_printf(out, "\"%s\",", renaming->key);
    close_list(out, ']');
}

static void add_unit_list(struct buffer *out, const struct unit *first, const struct unit *last)
{
    buffer_add(out, STR("\"units\":["));
    for (const struct unit *unit = first; unit <= last; unit++)
        buffer_printf(out, "[%" PRIu64 ",\"%s\"],", unit->size, unit->typeset);
    close_list(out, ']');
}

/* The default, "samples", is only flamegraph.pl's guess, so the viewer is given no name for it. */
static void add_unit(struct buffer *out, const struct flamegraph_settings *settings)
{
    bool is_known = settings->count_name != flamegraph_defaults.count_name;
    struct str name = is_known ? str_from(settings->count_name) : STR("");
    add_text(out, STR("countName"), name);

    const struct unit *unit = unit_find(name);
    if (!unit) {
        buffer_add(out, STR("\"scale\":null,"));
        return;
    }
    struct unit_scale scale = unit_scale_of(unit->kind);
    buffer_add(out, STR("\"scale\":{"));
    add_number(out, "size", (double)unit->size);
    add_unit_list(out, scale.smallest, scale.largest);
    close_list(out, '}');
}

static void add_time_axis(struct buffer *out, const struct graph *graph,
                          const struct embedded_times *times)
{
    if (!times->count) {
        buffer_add(out, STR("\"timeAxis\":null,"));
        return;
    }
    buffer_add(out, STR("\"timeAxis\":{\"start\":\""));
    time_print_seconds(out, times->start);
    buffer_add(out, STR("\","));
    add_text(out, STR("clock"), str_from(graph->tree->units.clock));
    add_text(out, STR("coarseNote"), buffer_str(&times->note));
    add_number(out, "duration", (double)times->duration);
    add_number(out, "tick", (double)times->tick);
    add_number(out, "spanTick", (double)times->span_tick);
    add_number(out, "count", (double)times->count);
    add_unit_list(out, &unit_table[UNIT_NS], &unit_table[UNIT_DAYS]);
    close_list(out, '}');
}

static struct str order_name(const struct flamegraph_settings *settings)
{
    if (settings->flame_chart)
        return STR("time");
    return settings->sort == SORT_WEIGHT ? STR("weight") : STR("name");
}

void embed_settings(struct buffer *out, const struct graph *graph, const struct embedded *data)
{
    const struct flamegraph_settings *settings = graph->settings;
    buffer_add_byte(out, '{');
    add_text(out, STR("title"), str_from(graph_title(graph)));
    add_text(out, STR("subtitle"), str_from(settings->subtitle));
    add_unit(out, settings);
    add_text(out, STR("nameType"), str_from(settings->name_type));
    add_text(out, STR("vanishedNote"), buffer_str(&graph->vanished));
    add_text(out, STR("omittedNote"), data->omitted_note);
    add_text(out, STR("order"), order_name(settings));
    add_number(out, "frameCount", data->frame_count);
    add_number(out, "width", settings->width);
    add_number(out, "frameHeight", settings->frame_height);
    add_number(out, "fontSize", settings->font_size);
    add_number(out, "factor", settings->factor);
    add_flag(out, "reversed", settings->reverse);
    add_flag(out, "inverted", settings->inverted);
    add_flag(out, "differential", graph_is_differential(graph));
    add_flag(out, "negate", is_negated(graph));
    add_flag(out, "colorByWidth", settings->color_by_width);
    add_flag(out, "colorByWaiting", graph->waiting);
    add_colors(out, graph);
    add_legend(out, graph);
    add_attributes(out, graph, data);
    add_renamings(out, data->names);
    add_time_axis(out, graph, data->times);

    /* As a string, since a JSON number would be rounded. */
    buffer_add(out, STR("\"unit\":\""));
    weight_print(out, data->unit);
    buffer_add(out, STR("\"}"));
}
