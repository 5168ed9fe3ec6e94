#include "collapse/perf/text/batch.h"

#include "collapse/waiting/sched_text.h"

void text_batch_deinit(struct text_batch *batch)
{
    array_deinit(&batch->records);
    array_deinit(&batch->frames);
    memo_deinit(&batch->events);
    array_deinit(&batch->stage_names);
}

event_id text_batch_event(struct text_batch *batch, struct str name)
{
    bool is_new;
    struct parsed_event *event = memo_get(&batch->events, name, &is_new);
    if (is_new) {
        struct event_name parts = event_name_split(name);
        *event =
            (struct parsed_event){event_is_tracepoint(&parts), sched_event_kind(parts.counter)};
    }
    return (event_id)(event - batch->events.values.items);
}

struct parsed_record *text_batch_extend(struct text_batch *batch)
{
    array_reserve(&batch->records, batch->records.count + 1);
    return &batch->records.items[batch->records.count++];
}

void text_batch_add(struct text_batch *batch, const struct parsed_record *record,
                    const name_list *frames)
{
    struct parsed_record *added = text_batch_extend(batch);
    *added = *record;
    added->frame_count = (uint32_t)frames->count;
    if (!frames->count)
        return;
    array_reserve(&batch->frames, batch->frames.count + frames->count);
    memcpy(batch->frames.items + batch->frames.count, frames->items,
           frames->count * sizeof *frames->items);
    batch->frames.count += frames->count;
}

static void translate(const struct text_batch *batch, name_id *name)
{
    if (*name != NO_NAME)
        *name = batch->stage_names.items[*name];
}

/* Replaces each name in the batch with the same name of the stage's sink. */
static void translate_names(struct text_batch *batch, struct sink *into)
{
    for (size_t name = batch->stage_names.count; name < sink_name_count(batch->sink); name++)
        array_push(&batch->stage_names, sink_name(into, sink_text(batch->sink, (name_id)name)));
    array_for_each(name, &batch->frames)
        translate(batch, name);
    array_for_each(record, &batch->records) {
        translate(batch, &record->task);
        translate(batch, &record->other);
        if (record->kind != PARSED_TASK_EVENT && record->sample.leaf.lacks_symbol)
            translate(batch, &record->sample.leaf.module);
    }
}

/* Text tells a record's buffer only by its CPU. */
static uint64_t follow_buffer(struct perf_stage *stage, uint32_t cpu, int64_t time)
{
    return stage->waiting && cpu != NO_CPU ? perf_stage_follow_buffer(stage, cpu + 1, time) : 0;
}

static void add_sample(struct text_batch *batch, struct parsed_record *record,
                       const struct frame_list *frames, struct perf_stage *stage)
{
    struct perf_sample *sample = &record->sample;
    struct parsed_event *event = &batch->events.values.items[sample->event];
    if (!event->is_in_stage) {
        event->id = perf_stage_event(stage, memo_key(&batch->events, event));
        event->is_in_stage = true;
    }
    sample->event = event->id;
    sample->task.root = perf_stage_root(stage, record->task);
    sample->sched.other.root = perf_stage_root(stage, record->other);

    bool has_root = !record->is_cut && !sample->cookie;
    if (perf_stage_needs_stack(stage, sample->event))
        sample->stack =
            sink_push_frames(stage->sink, has_root ? sample->task.root : EMPTY_STACK, frames);
    follow_buffer(stage, sample->cpu, sample->time);
    perf_stage_add_sample(stage, sample);
}

static void add_chain(const struct parsed_record *record, const struct frame_list *frames,
                      struct perf_stage *stage)
{
    const struct perf_sample *sample = &record->sample;
    stack_id root = record->is_cut ? EMPTY_STACK : perf_stage_root(stage, record->task);
    perf_stage_add_chain(
        stage, &(struct deferred_chain){sample->task.tid, sample->cookie,
                                        sink_push_frames(stage->sink, root, frames), sample->leaf});
}

static void add_task_event(struct parsed_record *record, struct perf_stage *stage)
{
    record->event.task.root = perf_stage_root(stage, record->task);
    record->event.other.root = perf_stage_root(stage, record->other);
    if (record->tells_of_lifetimes)
        waiting_expect_lifetimes(stage->waiting);
    uint64_t silence = follow_buffer(stage, record->cpu, record->event.time);
    if (record->event.kind == TASK_LOSS)
        task_event_backdate(&record->event, silence);
    perf_stage_add_task_event(stage, &record->event);
}

void text_batch_hand_over(struct text_batch *batch, struct perf_stage *stage)
{
    if (batch->sink != stage->sink)
        translate_names(batch, stage->sink);

    size_t first = 0;
    array_for_each(record, &batch->records) {
        struct frame_list frames = {0};
        if (record->frame_count)
            frames.frames = (name_list){batch->frames.items + first, record->frame_count};
        first += record->frame_count;

        if (record->kind == PARSED_SAMPLE)
            add_sample(batch, record, &frames, stage);
        else if (record->kind == PARSED_CHAIN)
            add_chain(record, &frames, stage);
        else
            add_task_event(record, stage);
    }
    batch->records.count = 0;
    batch->frames.count = 0;
}
