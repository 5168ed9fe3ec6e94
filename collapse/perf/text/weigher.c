#include "collapse/perf/text/weigher.h"

#define SHOW_RECORDS "perf script --show-switch-events --show-task-events --show-lost-events"

static const struct waiting_advice advice = {
    .switches = "record with `" PERF_RECORD_FOR_WAITS "`, and print with `" SHOW_RECORDS "`",
    .stacks = PERF_ADVICE_ON_STACKS ", and +ip,+sym,+dso in any perf script -F",
    .wakings = PERF_ADVICE_ON_WAKINGS,
    .forks = "print with perf script --show-task-events",
    .losses = PERF_ADVICE_ON_LOSSES,
};

struct weigher *weigher_create(const struct perf_events *model)
{
    struct weigher *weigher = memory_new(1, sizeof *weigher);
    sink_init_like(&weigher->sink, model->sink);
    weigher->sink.at = model->sink->at;
    perf_events_init(&weigher->events, model->settings, &weigher->sink);
    perf_scheduler_init(&weigher->scheduler, &weigher->events, &advice);
    sink_merge_failure(model->sink, &weigher->sink);
    return weigher;
}

void weigher_destroy(struct weigher *weigher)
{
    if (!weigher)
        return;
    perf_scheduler_deinit(&weigher->scheduler);
    perf_events_deinit(&weigher->events);
    sink_deinit(&weigher->sink);
    free(weigher);
}

/* An event is added with its first sample, since the first clock shares the running time. */
static event_id image_of_event(struct weigher *weigher, struct switches *from, event_id event)
{
    array_extend(&from->event_images, event + 1);
    event_id *image = &from->event_images.items[event];
    if (!*image)
        *image =
            1 + perf_events_find(&weigher->events, names_text(&from->roles.events->names, event));
    return *image - 1;
}

/* A parser cannot know which clock came first, and gives TASK_SAMPLED to any event with no role. */
static void count_sample(struct weigher *weigher, struct switches *from, struct parsed_event *item)
{
    struct perf_sample sample = {image_of_event(weigher, from, item->sampled), .count = 1,
                                 .period = item->period,
                                 .leaf_lacks_symbol = item->leaf_lacks_symbol};
    const struct event_role *role =
        perf_scheduler_count(&weigher->scheduler, &sample, &item->event);
    if (item->event.kind == TASK_SAMPLED)
        item->event.kind = role->kind;
    if (!role->has_stack)
        item->event.stack = EMPTY_STACK;
}

void weigher_take(struct weigher *weigher, struct switches *from, bool ends_file)
{
    struct sink *sink = from->roles.events->sink;
    struct waiting *stage = weigher->scheduler.stage;
    sink_mirror(&weigher->sink, sink, &from->stack_images);
    const stack_id *images = from->stack_images.items;
    array_for_each(item, &from->parsed) {
        struct task_event *event = &item->event;
        event->task.root = images[event->task.root];
        event->other.root = images[event->other.root];
        event->stack = images[event->stack];
        weigher->sink.at = event->at;
        if (item->is_sample)
            count_sample(weigher, from, item);
        if (item->tells_of_lifetimes)
            waiting_expect_lifetimes(stage);
        reorder_take(&weigher->scheduler.reorder, event, stage);
    }
    from->parsed.count = 0;

    weigher->sink.at = sink->at;
    sink_merge_failure(&weigher->sink, sink);
    if (ends_file && !weigher->sink.failure.status) {
        reorder_flush(&weigher->scheduler.reorder, stage);
        waiting_end_file(stage);
    }
    sink_merge_failure(sink, &weigher->sink);
}

void weigher_finish(struct weigher *weigher, struct perf_events *into)
{
    weigher->sink.records = 0; /* the parsers have counted them */
    sink_merge(into->sink, &weigher->sink);
    perf_events_merge(into, &weigher->events);
}
