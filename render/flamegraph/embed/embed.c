#include "render/flamegraph/embed/embed.h"

#include "common/profile/clock.h"
#include "common/profile/units.h"
#include "render/flamegraph/embed/times.h"
#include "render/flamegraph/paint/xml.h"

#include <inttypes.h>

/* The build joins the files of viewer/ into viewer.js and viewer.css, in this folder. */
#ifndef VIEWER_ASSETS
#define VIEWER_ASSETS "build/viewer"
#endif

#define INCLUDE_TEXT(symbol, path)                                                                 \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #symbol "\n" #symbol ":\n"                                                   \
            ".incbin \"" path "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection")

INCLUDE_TEXT(viewer_script, VIEWER_ASSETS "/viewer.js");
INCLUDE_TEXT(viewer_style, VIEWER_ASSETS "/viewer.css");
extern const char viewer_script[];
extern const char viewer_style[];

/* libxml2, and so rsvg-convert, refuses a text node of 10 MB. A comment starts a new node. */
#define MAX_TEXT_NODE ((size_t)1 << 20)
#define NODE_END "<!---->"

#define GREY 0xc8c8c8

struct embedder {
    struct graph *graph;
    struct embedded_names *names;
    struct cut cut;
    struct embedded_times times; /* with a count of 0 if there are none */
    weight_t divisor;
    struct buffer frames; /* their part of profile-numbers */
    struct notes *notes;
};

/* The settings */

/* Every JSON value is written with a comma after it, so closing a list drops its last comma. */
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

/* --negate swaps a differential input. It must not swap the viewer's comparison of two ranges. */
static bool is_negated(const struct graph *graph)
{
    return graph->settings->negate && graph_is_differential(graph);
}

static void add_scale_colors(struct buffer *out, const struct graph *graph)
{
    const struct palette *palette = &graph->coloring.palette;
    bool negate = is_negated(graph);
    buffer_add(out, STR("\"colors\":{"));
    add_number(out, "search", palette->search);
    add_number(out, "more", negate ? palette->less : palette->more);
    add_number(out, "less", negate ? palette->more : palette->less);
    add_number(out, "narrow", WIDTH_COLORS.from);
    add_number(out, "wide", WIDTH_COLORS.to);
    add_number(out, "waiting", WAITING_COLOR);
    add_number(out, "noise", NOISE_COLOR);
    close_list(out, '}');
}

static void add_legend(struct buffer *out, const struct graph *graph)
{
    buffer_add(out, STR("\"legend\":["));
    array_for_each(entry, &graph->coloring.legend) {
        buffer_printf(out, "[%u,", entry->color);
        xml_add_json_string(out, entry->meaning);
        close_list(out, ']');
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
                                size_t entry)
{
    const struct frame_attributes *custom = nameattr_find(graph->attributes, name);
    if (!custom)
        return;
    buffer_printf(out, "\"%zu\":{", entry);
    if (custom->title.data)
        add_text(out, STR("title"), custom->title);
    add_attribute_list(out, "group", &custom->group);
    add_attribute_list(out, "link", &custom->link);
    close_list(out, '}');
}

static void add_attributes(struct buffer *out, const struct graph *graph,
                           const struct embedded_names *names)
{
    buffer_add(out, STR("\"attributes\":{"));
    add_name_attributes(out, graph, graph_name(graph, NO_NAME), ROOT_ENTRY);
    for (size_t entry = FIRST_SORTED_ENTRY; entry < names->texts.count; entry++)
        add_name_attributes(out, graph, names->texts.items[entry], entry);
    close_list(out, '}');
}

static void add_noise(struct buffer *out, const struct tree *tree,
                      const struct embedded_names *names)
{
    buffer_printf(out, "\"periods\":[%.17g,%.17g],",
                  sampling_period(&tree->account.sampling_before),
                  sampling_period(&tree->account.sampling));
    if (!tree->is_judged || !tree->is_differential)
        return;
    buffer_add(out, STR("\"changed\":["));
    for (size_t entry = FIRST_SORTED_ENTRY; entry < names->texts.count; entry++) {
        if (names_find(&tree->changed, names->texts.items[entry]) != NO_NAME)
            buffer_printf(out, "%zu,", entry);
    }
    close_list(out, ']');
}

static void add_renaming_keys(struct buffer *out, const struct embedded_names *names)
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

static void add_settings(struct buffer *out, const struct embedder *embedder)
{
    const struct graph *graph = embedder->graph;
    const struct flamegraph_settings *settings = graph->settings;
    buffer_add_byte(out, '{');
    add_text(out, STR("title"), buffer_str(&graph->caption.title));
    add_text(out, STR("subtitle"), buffer_str(&graph->caption.subtitle));
    add_text(out, STR("warning"), buffer_str(&graph->caption.warning));
    add_unit(out, settings);
    add_text(out, STR("nameType"), str_from(settings->name_type));
    add_text(out, STR("vanishedNote"), buffer_str(&graph->vanished));
    add_text(out, STR("omittedNote"), buffer_str(&embedder->cut.note));
    add_text(out, STR("order"), order_name(settings));
    add_number(out, "frameCount", (double)embedder->cut.count);
    add_number(out, "width", settings->width);
    add_number(out, "frameHeight", settings->frame_height);
    add_number(out, "fontSize", settings->font_size);
    add_number(out, "factor", settings->factor);
    add_flag(out, "reversed", settings->reverse);
    add_flag(out, "inverted", settings->inverted);
    add_flag(out, "differential", graph_is_differential(graph));
    add_flag(out, "negate", is_negated(graph));
    add_flag(out, "colorByWidth", settings->color_by_width);
    add_flag(out, "colorByWaiting", graph->coloring.waiting);
    add_scale_colors(out, graph);
    add_legend(out, graph);
    add_attributes(out, graph, embedder->names);
    add_noise(out, graph->tree, embedder->names);
    add_renaming_keys(out, embedder->names);
    add_time_axis(out, graph, &embedder->times);

    /* The divisor is a string, since a JSON number would be rounded. */
    buffer_add(out, STR("\"divisor\":\""));
    weight_print(out, embedder->divisor);
    buffer_add(out, STR("\"}"));
}

/* The other elements */

static weight_t find_divisor(const struct graph *graph)
{
    weight_t divisor = embedded_times_divisor(graph->tree);
    for (size_t i = 0; i < graph->layout.frames.count; i++) {
        const struct placed_frame *frame = graph_frame(graph, i);
        divisor = weight_common_divisor(frame->self, divisor);
        divisor = weight_common_divisor(layout_before(&graph->layout, i).self, divisor);
        if (graph->layout.starts.count && !graph_has_clock(graph))
            divisor = weight_common_divisor(graph->layout.starts.items[i], divisor);
    }
    return divisor;
}

static void add_renamings(struct buffer *out, const struct embedded_names *names)
{
    array_for_each(renaming, &names->renamings) {
        for (size_t entry = 0; entry < renaming->entries.count; entry++) {
            struct renamed renamed = renaming->entries.items[entry];
            uint64_t to = renamed.to == entry ? 0 : renamed.to;
            embed_number(out, 2 * to + renamed.joins_caller);
        }
    }
}

/* NO_COLOR, which is greater than every colour, for a name that only renaming makes. */
static color_t own_color(const struct embedded_names *names, struct graph *graph, size_t entry)
{
    if (entry == ROOT_ENTRY || names->ids.items[entry] != NO_NAME)
        return coloring_of_name(&graph->coloring, names->ids.items[entry]);
    return entry == OMITTED_ENTRY || str_equal(names->texts.items[entry], STR(HIDDEN_FRAME))
               ? GREY
               : NO_COLOR;
}

/* A name that only renaming makes takes the lowest colour among the names that become it. */
static void add_name_colors(struct buffer *out, const struct embedded_names *names,
                            struct graph *graph)
{
    ARRAY(color_t) colors = {0};
    for (size_t entry = 0; entry < names->texts.count; entry++)
        array_push(&colors, own_color(names, graph, entry));
    array_for_each(renaming, &names->renamings) {
        for (size_t entry = 0; entry < colors.count; entry++) {
            uint32_t to = renaming->entries.items[entry].to;
            if (names->ids.items[to] == NO_NAME && colors.items[entry] < colors.items[to])
                colors.items[to] = colors.items[entry];
        }
    }
    array_for_each(color, &colors)
        embed_number(out, *color);
    array_deinit(&colors);
}

static void name_kept_frames(struct embedded_names *names, const struct graph *graph,
                             const struct cut *cut)
{
    bool *is_shown = memory_new(names_count(&graph->tree->names), sizeof *is_shown);
    for (size_t i = 1; i < graph->layout.frames.count; i++)
        is_shown[graph_frame(graph, i)->name] |= cut->is_kept[i];
    embedded_names_init(names, graph->tree, is_shown);
    free(is_shown);
}

static void write_names(const struct embedded_names *names, struct output *output)
{
    struct buffer *out = &output->text;
    size_t node_len = 0;
    buffer_add(out, STR("<metadata id=\"profile-names\">"));
    array_for_each(name, &names->texts) {
        size_t len_before = out->len;
        xml_add_text(out, *name);
        buffer_add_byte(out, '\n');
        node_len += out->len - len_before;
        if (node_len > MAX_TEXT_NODE) {
            buffer_add(out, STR(NODE_END));
            node_len = 0;
        }
        output_drain(output);
    }
    buffer_add(out, STR("</metadata>\n"));
}

static void write_part(const char *part, struct str text, struct output *output)
{
    buffer_printf(&output->text, "<metadata id=\"profile-%s\">", part);
    for (; text.len > MAX_TEXT_NODE; text = str_skip(text, MAX_TEXT_NODE)) {
        output_add(output, str_head(text, MAX_TEXT_NODE));
        output_add(output, STR(NODE_END));
    }
    output_add(output, text);
    output_add(output, STR("</metadata>\n"));
}

void embed_start(struct embedded_names *names, const struct flamegraph_settings *settings,
                 const struct tree *tree)
{
    *names = (struct embedded_names){0};
    /* A flame chart may have more frames than its tree has nodes. */
    bool keeps_all = !settings->min_width.is_given && !settings->flame_chart &&
                     tree_size(tree) <= settings->most_embedded_frames;
    if (keeps_all && !settings->no_javascript)
        embedded_names_start(names, tree);
}

static void encode_frames(void *argument)
{
    struct embedder *embedder = argument;
    const struct graph *graph = embedder->graph;
    embedder->divisor = find_divisor(graph);
    embed_frames(&embedder->frames, graph, &embedder->cut, embedder->names, embedder->divisor);
    if (graph->layout.moment_frames)
        embedded_times_init(&embedder->times, graph, &embedder->cut, embedder->divisor,
                            embedder->notes);
}

/* Another thread encodes the frames and their times, while this one writes the names. */
static void write_elements(struct embedder *embedder, struct output *output)
{
    struct future encoding;
    future_start(&encoding, encode_frames, embedder);
    struct buffer text = {0};
    write_names(embedder->names, output);
    add_renamings(&text, embedder->names);
    write_part("renamings", buffer_str(&text), output);

    text.len = 0;
    add_name_colors(&text, embedder->names, embedder->graph);
    future_wait(&encoding);
    buffer_add(&text, buffer_str(&embedder->frames));
    write_part("numbers", buffer_str(&text), output);
    buffer_deinit(&text);

    if (embedder->times.count)
        write_part("times", buffer_str(&embedder->times.text), output);
    buffer_add(&output->text, STR("<metadata id=\"profile-settings\">"));
    add_settings(&output->text, embedder);
    buffer_add(&output->text, STR("</metadata>\n"));
}

void embed_write_data(struct embedded_names *names, struct graph *graph, struct output *output,
                      struct notes *notes)
{
    struct embedder embedder = {.graph = graph, .names = names, .notes = notes};
    cut_init(&embedder.cut, graph, notes);
    future_wait(&names->future);
    if (!names->tree)
        name_kept_frames(names, graph, &embedder.cut);

    write_elements(&embedder, output);
    buffer_printf(&output->text,
                  "<style id=\"viewer-style\" media=\"not all\"><![CDATA[\n%s]]></style>\n",
                  viewer_style);
    buffer_deinit(&embedder.frames);
    embedded_times_deinit(&embedder.times);
    cut_deinit(&embedder.cut);
}

void embed_write_script(struct output *output)
{
    buffer_printf(&output->text, "<script><![CDATA[\n%s]]></script>\n", viewer_script);
}
