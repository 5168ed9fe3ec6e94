/*
 * The samples of a perf recording, of which one event's are folded. Each event gathers under a
 * root of its own, and the choice is made last, so that it cannot depend on how threads split
 * the input.
 */
#pragma once

#include "collapse/perf/stage/event_choice.h"
#include "collapse/perf/stage/naming.h"
#include "common/input/sink.h"

struct perf_events {
    const struct sample_settings *settings;
    struct sink *sink;
    struct naming naming;
    struct names names;
    event_list list;
    bool has_dates;
};

/* One sample, or several that are alike. Empty when zeroed. */
struct perf_sample {
    event_id event;
    name_id task; /* or NO_NAME */
    uint64_t count;
    weight_t period; /* of all `count` together */
    int64_t time;
    struct frame_list stack;

    /* Together at the end: gcc clears a larger perf_sample with the slow `rep stos`. */
    bool has_time;
    bool leaf_lacks_symbol;
    bool is_cut; /* by --skip-after */
};

void perf_events_init(struct perf_events *events, const struct sample_settings *settings,
                      struct sink *sink);
void perf_events_deinit(struct perf_events *events);

/* `name` is as perf prints it, or empty. Of events at the same location, the first added leads. */
event_id perf_events_find(struct perf_events *events, struct str name);

static inline void perf_sample_start(struct perf_sample *sample, event_id event, name_id task,
                                     weight_t period)
{
    frame_list_clear(&sample->stack);
    *sample =
        (struct perf_sample){event, task, .count = 1, .period = period, .stack = sample->stack};
}

/* Adds the next frame, going outward, by the names and traits that naming_frame() gave it. */
static inline void perf_sample_push(struct perf_sample *sample, struct sink *sink,
                                    const name_id *names, size_t count, struct frame_traits traits)
{
    if (sample->is_cut)
        return;
    if (!sample->stack.frames.count)
        sample->leaf_lacks_symbol = traits.lacks_symbol;
    for (size_t i = 0; i < count; i++)
        frame_list_push(&sample->stack, sink, names[i]);
    sample->is_cut = traits.is_skip_point;
}

/* Counts the sample and adds no weight, for a caller that weighs it later. Returns its weight. */
weight_t perf_events_count(struct perf_events *events, const struct perf_sample *sample,
                           struct location at);

/* Lets a time tell which clock the recording is on. Adding a sample does so too. */
void perf_events_see_time(struct perf_events *events, int64_t time);

/* Counts the sample in the sink's records, and adds it. */
void perf_events_add(struct perf_events *events, const struct perf_sample *sample,
                     struct location at);

/* The same for a caller that has pushed the frames onto the event's root itself. */
void perf_events_add_at(struct perf_events *events, const struct perf_sample *sample,
                        stack_id stack, struct location at);

/* For threads, once the sinks are merged. */
void perf_events_merge(struct perf_events *into, const struct perf_events *from);

/* Leaves only the chosen event's stacks in the sink, and notes on the others. */
void perf_events_finish(struct perf_events *events);
