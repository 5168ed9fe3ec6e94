#include "render/flamegraph/embed.h"

#include "common/base/async.h"
#include "render/flamegraph/embed_frames.h"
#include "render/flamegraph/embed_number.h"
#include "render/flamegraph/embed_settings.h"
#include "render/flamegraph/paint/xml.h"

/* libxml2, and so rsvg-convert, refuses a text node of 10 MB. A comment starts a new node. */
#define MAX_TEXT_NODE ((size_t)1 << 20)
#define NODE_END "<!---->"

#define GREY 0xc8c8c8

struct embedder {
    struct graph *graph;
    struct notes *notes;
    struct cut cut;
    weight_t unit;
    struct embedded_names *names;

    struct async_call encoding;
    struct buffer renamings;
    struct buffer numbers;
    struct async_call timing;
    struct embedded_times times;
};

static weight_t find_unit(const struct graph *graph)
{
    weight_t unit = embedded_times_unit(graph->tree);
    for (size_t i = 0; i < graph->layout.frames.count; i++) {
        const struct placed_frame *frame = graph_frame(graph, i);
        unit = weight_common_divisor(frame->self, unit);
        unit = weight_common_divisor(layout_before(&graph->layout, i).self, unit);
        if (graph->layout.starts.count && !graph_has_clock(graph))
            unit = weight_common_divisor(graph->layout.starts.items[i], unit);
    }
    return unit;
}

static void add_renamings(struct buffer *out, const struct embedded_names *names)
{
    array_for_each(renaming, &names->renamings) {
        for (size_t line = 0; line < renaming->lines.count; line++) {
            struct renamed renamed = renaming->lines.items[line];
            uint64_t to = renamed.to == line ? 0 : renamed.to;
            embed_number(out, 2 * to + renamed.joins_caller);
        }
    }
}

/* NO_COLOR, which is greater than any, for a name that takes its colour from others. */
static color_t own_color(const struct embedded_names *names, struct graph *graph, size_t line)
{
    if (line == ROOT_LINE || names->ids.items[line] != NO_NAME)
        return graph_name_color(graph, names->ids.items[line]);
    return line == OMITTED_LINE || str_equal(names->texts.items[line], STR(HIDDEN_FRAME))
               ? GREY
               : NO_COLOR;
}

/* A derived name gets the least colour of those that become it, so that order does not count. */
static void add_colors(struct buffer *out, const struct embedded_names *names, struct graph *graph)
{
    ARRAY(color_t) colors = {0};
    for (size_t line = 0; line < names->texts.count; line++)
        array_push(&colors, own_color(names, graph, line));
    array_for_each(renaming, &names->renamings) {
        for (size_t line = 0; line < colors.count; line++) {
            uint32_t to = renaming->lines.items[line].to;
            if (names->ids.items[to] == NO_NAME && colors.items[line] < colors.items[to])
                colors.items[to] = colors.items[line];
        }
    }
    array_for_each(color, &colors)
        embed_number(out, *color);
    array_deinit(&colors);
}

static void *encode_graph(void *argument)
{
    struct embedder *embedder = argument;
    add_renamings(&embedder->renamings, embedder->names);
    add_colors(&embedder->numbers, embedder->names, embedder->graph);
    embed_frames(&embedder->numbers, embedder->graph, &embedder->cut, embedder->names,
                 embedder->unit);
    return NULL;
}

static void *encode_times(void *argument)
{
    struct embedder *embedder = argument;
    embedded_times_init(&embedder->times, embedder->graph, embedder->cut.places, embedder->unit,
                        embedder->notes);
    return NULL;
}

static void name_kept_frames(struct embedded_names *names, const struct graph *graph,
                             const struct cut *cut)
{
    bool *is_shown = memory_new(names_count(graph->names), sizeof *is_shown);
    for (size_t i = 1; i < graph->layout.frames.count; i++)
        is_shown[graph_frame(graph, i)->name] |= cut->is_kept[i];
    embedded_names_init(names, graph->tree, is_shown);
    free(is_shown);
}

struct embedder *embed_start(struct graph *graph, struct embedded_names *names, struct notes *notes)
{
    struct embedder *embedder = memory_new(1, sizeof *embedder);
    embedder->graph = graph;
    embedder->names = names;
    embedder->notes = notes;
    cut_init(&embedder->cut, graph, notes);
    embedder->unit = find_unit(graph);
    if (graph->layout.moment_frames)
        async_start(&embedder->timing, encode_times, embedder);
    if (!embedded_names_finish(names))
        name_kept_frames(names, graph, &embedder->cut);
    async_start(&embedder->encoding, encode_graph, embedder);
    return embedder;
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

void embed_finish(struct embedder *embedder, struct output *output)
{
    struct buffer *out = &output->text;
    write_names(embedder->names, output);
    async_finish(&embedder->encoding);
    write_part("renamings", buffer_str(&embedder->renamings), output);
    write_part("numbers", buffer_str(&embedder->numbers), output);
    async_finish(&embedder->timing);
    if (embedder->times.count)
        write_part("times", buffer_str(&embedder->times.text), output);

    buffer_add(out, STR("<metadata id=\"profile-settings\">"));
    uint32_t frame_count = embedder->cut.places[embedder->graph->layout.frames.count - 1] + 1;
    embed_settings(out, embedder->graph,
                   &(struct embedded){embedder->names, frame_count, embedder->unit,
                                      buffer_str(&embedder->cut.note), &embedder->times});
    buffer_add(out, STR("</metadata>\n"));

    embedded_times_deinit(&embedder->times);
    buffer_deinit(&embedder->numbers);
    buffer_deinit(&embedder->renamings);
    cut_deinit(&embedder->cut);
    free(embedder);
}
