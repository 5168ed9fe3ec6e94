#include "render/flamegraph/embed/frames.h"

#include <math.h>

/* A differential's frame is kept if it is wide enough in either profile. */
static bool passes_min_width(const struct graph *graph, size_t index)
{
    const struct layout *layout = &graph->layout;
    return !graph->settings->min_width.is_given ||
           width_limit_admits(graph->min_width, layout_width(layout, index),
                              layout_width(layout, 0)) ||
           width_limit_admits(graph->min_width, layout_before(layout, index).total,
                              layout_before(layout, 0).total);
}

/* The frame's share of the whole. In a differential, the larger of its two shares. */
static double importance(const struct graph *graph, size_t index)
{
    const struct layout *layout = &graph->layout;
    return fmax(weight_percent(graph_frame(graph, index)->total, graph_frame(graph, 0)->total),
                weight_percent(layout_before(layout, index).total, layout_before(layout, 0).total));
}

static int compare_descending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/*
 * Keeps the `limit` heaviest frames, and among equals those that come first. No kept frame loses
 * its parent, since the parent is at least as heavy and comes before it.
 */
static void keep_most_important(struct cut *cut, const struct graph *graph, size_t limit)
{
    size_t count = graph->layout.frames.count;
    ARRAY(double) ranking = {0};
    for (size_t i = 1; i < count; i++)
        array_push(&ranking, cut->is_kept[i] ? importance(graph, i) : 0);
    array_sort(&ranking, compare_descending);

    double least = ranking.items[limit - 1];
    size_t room_for_least = 0;
    while (room_for_least < limit && ranking.items[limit - 1 - room_for_least] == least)
        room_for_least++;
    array_deinit(&ranking);

    for (size_t i = 1; i < count; i++) {
        if (cut->is_kept[i] && importance(graph, i) == least && room_for_least)
            room_for_least--;
        else if (importance(graph, i) <= least)
            cut->is_kept[i] = false;
    }
}

static void describe_cut(struct cut *cut, size_t count, const char *reason)
{
    weight_print_grouped(&cut->note, weight_of(count));
    buffer_printf(&cut->note, " narrow frame%s left out of this file %s", plural(count), reason);
}

/* Neighbouring siblings that were cut share one position with all that they call. */
static void number_positions(struct cut *cut, const struct graph *graph)
{
    const struct layout *layout = &graph->layout;
    cut->positions = memory_new(layout->frames.count, sizeof *cut->positions);
    uint32_t position = 0;
    uint32_t run_row = 0;
    for (size_t i = 1; i < layout->frames.count; i++) {
        if (cut->is_kept[i]) {
            position++;
            run_row = 0;
        } else if (cut->is_kept[graph_frame(graph, i)->parent]) {
            position += layout_row(layout, i) != run_row;
            run_row = layout_row(layout, i);
        }
        cut->positions[i] = position;
    }
    cut->count = position + (size_t)1;
}

void cut_init(struct cut *cut, const struct graph *graph, struct notes *notes)
{
    size_t count = graph->layout.frames.count - 1;
    *cut = (struct cut){.is_kept = memory_new(count + 1, sizeof(bool))};
    cut->is_kept[0] = true;
    size_t kept = 0;
    for (size_t i = 1; i <= count; i++) {
        cut->is_kept[i] = passes_min_width(graph, i);
        kept += cut->is_kept[i];
    }

    size_t limit = graph->settings->most_embedded_frames;
    if (kept > limit) {
        keep_most_important(cut, graph, limit);
        describe_cut(cut, count - limit, "to limit its size");
        notes_remark(notes, "%s; their weight still counts, and folded-filter --focus draws a part",
                     buffer_cstr(&cut->note));
    } else if (kept < count) {
        describe_cut(cut, count - kept, "by --minwidth");
    }
    number_positions(cut, graph);
}

void cut_deinit(struct cut *cut)
{
    free(cut->is_kept);
    free(cut->positions);
    buffer_deinit(&cut->note);
}

struct embedded_frame {
    uint32_t depth;
    uint32_t entry;
    weight_t self;
    weight_t before;
    weight_t delay;  /* in a flame chart, from the parent's start to this frame's */
    weight_t length; /* in a flame chart with a clock, in ns */
    uint32_t lift;   /* in such a chart, the rows that the tracks below take up */
};

struct frame_encoder {
    struct buffer *out;
    const struct graph *graph;
    const struct cut *cut;
    weight_t divisor;
    uint32_t next_depth;           /* of a child of the frame that was added last */
    struct embedded_frame omitted; /* the current run of cut frames; depth 0 if there is none */
};

static void add_record(struct frame_encoder *encoder, const struct embedded_frame *record)
{
    struct buffer *out = encoder->out;
    embed_number(out, encoder->next_depth - record->depth);
    embed_number(out, record->entry);
    embed_number(out, record->self ? record->self / encoder->divisor : 0);
    if (graph_is_differential(encoder->graph))
        embed_number(out, record->before / encoder->divisor);
    if (graph_has_clock(encoder->graph)) {
        embed_number(out, record->delay);
        embed_number(out, record->length);
        if (record->depth == 1)
            embed_number(out, record->lift);
    } else if (encoder->graph->settings->flame_chart) {
        embed_number(out, record->delay / encoder->divisor);
    }
    encoder->next_depth = record->depth + 1;
}

static void flush_omitted(struct frame_encoder *encoder)
{
    if (encoder->omitted.depth)
        add_record(encoder, &encoder->omitted);
    encoder->omitted.depth = 0;
}

static void describe_frame(const struct layout *layout, size_t index, struct embedded_frame *record)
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

/* Adds a frame that was cut, with all that it calls, to the "[omitted]" frame of its run. */
static void omit_frame(struct frame_encoder *encoder, size_t index,
                       const struct embedded_frame *record)
{
    struct embedded_frame *omitted = &encoder->omitted;
    if (encoder->cut->positions[index] != encoder->cut->positions[index - 1]) {
        flush_omitted(encoder);
        *omitted = (struct embedded_frame){record->depth, OMITTED_ENTRY, .delay = record->delay,
                                           .lift = record->lift};
    }
    omitted->self += graph_frame(encoder->graph, index)->total;
    omitted->before += layout_before(&encoder->graph->layout, index).total;
    omitted->length = record->delay + record->length - omitted->delay;
}

void embed_frames(struct buffer *out, const struct graph *graph, const struct cut *cut,
                  const struct embedded_names *names, weight_t divisor)
{
    struct frame_encoder encoder = {out, graph, cut, divisor};
    struct embedded_frame record = {0};
    for (size_t i = 0; i < graph->layout.frames.count; i++) {
        describe_frame(&graph->layout, i, &record);
        if (cut->is_kept[i]) {
            record.entry = i ? names->entry_of[graph_frame(graph, i)->name] : ROOT_ENTRY;
            flush_omitted(&encoder);
            add_record(&encoder, &record);
        } else {
            omit_frame(&encoder, i, &record);
            i += graph_frame(graph, i)->descendants;
        }
    }
    flush_omitted(&encoder);
}
