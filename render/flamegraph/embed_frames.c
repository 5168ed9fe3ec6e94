#include "render/flamegraph/embed_frames.h"

#include "render/flamegraph/embed_number.h"

/* A frame as the viewer gets it. */
struct record {
    uint32_t depth;
    uint32_t line;
    weight_t self;
    weight_t before;
    weight_t delay;  /* only in a flame chart */
    weight_t length; /* these two only if that has a clock */
    uint32_t lift;
};

struct encoder {
    struct buffer *out;
    const struct graph *graph;
    const struct cut *cut;
    weight_t unit;
    uint32_t next_depth;   /* of a child of the frame that was added last */
    struct record omitted; /* not yet added; its depth is 0 if there is none */
};

static void add_record(struct encoder *encoder, const struct record *record)
{
    struct buffer *out = encoder->out;
    embed_number(out, encoder->next_depth - record->depth);
    embed_number(out, record->line);
    embed_number(out, record->self ? record->self / encoder->unit : 0);
    if (graph_is_differential(encoder->graph))
        embed_number(out, record->before / encoder->unit);
    if (graph_has_clock(encoder->graph)) {
        embed_number(out, record->delay);
        embed_number(out, record->length);
        if (record->depth == 1)
            embed_number(out, record->lift);
    } else if (encoder->graph->settings->flame_chart) {
        embed_number(out, record->delay / encoder->unit);
    }
    encoder->next_depth = record->depth + 1;
}

static void flush_omitted(struct encoder *encoder)
{
    if (encoder->omitted.depth)
        add_record(encoder, &encoder->omitted);
    encoder->omitted.depth = 0;
}

static void describe_frame(const struct layout *layout, size_t index, struct record *record)
{
    const struct placed_frame *frame = &layout->frames.items[index];
    record->depth = frame->depth;
    record->self = frame->self;
    record->before = layout_before(layout, index).self;
    if (layout->starts.count) {
        record->delay = layout->starts.items[index] - layout->starts.items[frame->parent];
        record->length = layout_width(layout, index);
        record->lift = layout_row(layout, index) - frame->depth;
    }
}

/* Adds a frame that was cut, with all that it calls, to the one that stands for its run. */
static void omit_frame(struct encoder *encoder, size_t index, const struct record *record)
{
    struct record *omitted = &encoder->omitted;
    if (encoder->cut->places[index] != encoder->cut->places[index - 1]) {
        flush_omitted(encoder);
        *omitted = (struct record){record->depth, OMITTED_LINE, .delay = record->delay,
                                   .lift = record->lift};
    }
    omitted->self += graph_frame(encoder->graph, index)->total;
    omitted->before += layout_before(&encoder->graph->layout, index).total;
    omitted->length = record->delay + record->length - omitted->delay;
}

void embed_frames(struct buffer *out, const struct graph *graph, const struct cut *cut,
                  const struct embedded_names *names, weight_t unit)
{
    struct encoder encoder = {out, graph, cut, unit};
    struct record record = {0};
    for (size_t i = 0; i < graph->layout.frames.count; i++) {
        describe_frame(&graph->layout, i, &record);
        if (cut->is_kept[i]) {
            record.line = i ? names->line_of[graph_frame(graph, i)->name] : ROOT_LINE;
            flush_omitted(&encoder);
            add_record(&encoder, &record);
        } else {
            omit_frame(&encoder, i, &record);
            i += graph_frame(graph, i)->descendants;
        }
    }
    flush_omitted(&encoder);
}
