#include "render/flamegraph/embed.h"

#include "common/base/async.h"
#include "render/flamegraph/embed_frames.h"
#include "render/flamegraph/embed_settings.h"
#include "render/flamegraph/xml.h"

/* libxml2, and so rsvg-convert, refuses a text node of 10 MB. A comment starts a new node. */
#define MAX_TEXT_NODE ((size_t)1 << 20)
#define NODE_END "<!---->"

struct embedder {
    struct graph *graph;
    struct notes *notes;
    struct cut cut;
    weight_t unit;
    struct embedded_names names;

    struct async_call numbering;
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

static void *encode_numbers(void *argument)
{
    struct embedder *embedder = argument;
    embedded_names_add_renamings(&embedder->names, &embedder->renamings);
    embedded_names_add_colors(&embedder->names, embedder->graph, &embedder->numbers);
    embed_frames(&embedder->numbers, embedder->graph, &embedder->cut, &embedder->names,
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

struct embedder *embed_start(struct graph *graph, struct notes *notes)
{
    struct embedder *embedder = memory_new(1, sizeof *embedder);
    embedder->graph = graph;
    embedder->notes = notes;
    cut_init(&embedder->cut, graph, notes);
    embedder->unit = find_unit(graph);
    if (graph->layout.moment_frames)
        async_start(&embedder->timing, encode_times, embedder);
    embedded_names_init(&embedder->names, graph, embedder->cut.is_kept);
    async_start(&embedder->numbering, encode_numbers, embedder);
    return embedder;
}

static void write_names(const struct embedded_names *names, struct output *output)
{
    struct buffer *out = &output->text;
    size_t node_len = 0;
    buffer_add(out, STR("<metadata id=\"profile-names\">"));
    array_for_each(name, &names->lines) {
        size_t len_before = out->len;
        xml_add_text(out, name->text);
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

static void write_numbers(const char *part, struct str text, struct output *output)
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
    write_names(&embedder->names, output);
    async_finish(&embedder->numbering);
    write_numbers("renamings", buffer_str(&embedder->renamings), output);
    write_numbers("numbers", buffer_str(&embedder->numbers), output);
    async_finish(&embedder->timing);
    if (embedder->times.count)
        write_numbers("times", buffer_str(&embedder->times.text), output);

    buffer_add(out, STR("<metadata id=\"profile-settings\">"));
    uint32_t frame_count = embedder->cut.places[embedder->graph->layout.frames.count - 1] + 1;
    embed_settings(out, embedder->graph,
                   &(struct embedded){&embedder->names, frame_count, embedder->unit,
                                      buffer_str(&embedder->cut.note), &embedder->times});
    buffer_add(out, STR("</metadata>\n"));

    embedded_times_deinit(&embedder->times);
    buffer_deinit(&embedder->numbers);
    buffer_deinit(&embedder->renamings);
    embedded_names_deinit(&embedder->names);
    cut_deinit(&embedder->cut);
    free(embedder);
}
