#include "collapse/heap/massif.h"

static void add_path(struct massif *massif, weight_t bytes)
{
    if (bytes)
        array_push(&massif->open.samples,
                   {heap_push(massif->stacks, EMPTY_STACK, &massif->path), bytes});
}

/* Ends the nodes from this depth on. Bytes that a node's callers lack come from an unknown one. */
static void close_nodes(struct massif *massif, size_t depth)
{
    struct sink *sink = massif->stacks->sink;
    while (massif->rests.count > depth && !sink->failure.status) {
        frame_list_push(&massif->path, sink, sink_name(sink, STR(UNKNOWN_FRAME)));
        add_path(massif, massif->rests.items[--massif->rests.count]);
        while (massif->path.frames.count && massif->path.frames.count >= massif->rests.count)
            frame_list_pop(&massif->path, sink);
    }
}

void massif_begin_snapshot(struct massif *massif, bool is_peak)
{
    close_nodes(massif, 0);
    struct massif_snapshot ended = massif->open;
    if (ended.is_peak || (!massif->best.is_peak && ended.bytes > massif->best.bytes)) {
        massif->open = massif->best;
        massif->best = ended;
    }
    massif->open.samples.count = 0;
    massif->open.bytes = 0;
    massif->open.is_peak = is_peak;
}

void massif_add_node(struct massif *massif, size_t depth, weight_t bytes, name_id name,
                     bool has_callers)
{
    static const struct note_kind misplaced = {"line", "left out for not fitting massif's tree"};
    struct sink *sink = massif->stacks->sink;
    close_nodes(massif, depth);
    if (depth != massif->rests.count ||
        (depth ? bytes > array_last(&massif->rests) : massif->open.bytes != 0)) {
        sink_note(sink, &misplaced);
        return;
    }
    if (depth) {
        array_last(&massif->rests) -= bytes;
        frame_list_push(&massif->path, sink, name);
    } else {
        massif->open.bytes = bytes;
    }
    array_push(&massif->rests, has_callers ? bytes : 0);
    if (!has_callers)
        add_path(massif, bytes);
}

void massif_finish(struct massif *massif)
{
    struct sink *sink = massif->stacks->sink;
    massif_begin_snapshot(massif, false);
    array_for_each(sample, &massif->best.samples)
        sink_add_sample(sink, sample);
    sink->records += massif->best.samples.count;
    if (massif->best.bytes && !massif->best.is_peak)
        notes_remark(&sink->notes, "%s marks no peak, so its largest detailed snapshot is folded",
                     sink->at.file);
    array_deinit(&massif->open.samples);
    array_deinit(&massif->best.samples);
    array_deinit(&massif->rests);
    frame_list_deinit(&massif->path);
    *massif = (struct massif){massif->stacks};
}
