#include "collapse/perf/stage/events.h"

#include "collapse/perf/stage/event_name.h"
#include "collapse/perf/stage/unnamed.h"

static const struct note_kind nameless = {"sample",
                                          "left out for having neither a task nor a frame",
                                          "print comm or ip with perf script -F"};

void perf_events_init(struct perf_events *events, const struct sample_settings *settings,
                      struct sink *sink)
{
    *events = (struct perf_events){
        .settings = settings, .sink = sink, .naming = {.settings = settings, .sink = sink}};
    sink_keep_order(sink, settings->timeline);
}

void perf_events_deinit(struct perf_events *events)
{
    naming_deinit(&events->naming);
    names_deinit(&events->names);
    array_deinit(&events->list);
}

event_id perf_events_find(struct perf_events *events, struct str name)
{
    event_id id = names_intern(&events->names, name);
    if (id == events->list.count) {
        stack_id root = sink_push(events->sink, EMPTY_STACK, sink_name(events->sink, name));
        array_push(&events->list, {.root = root});
    }
    return id;
}

weight_t perf_events_count(struct perf_events *events, const struct perf_sample *sample,
                           struct location at)
{
    struct event *event = &events->list.items[sample->event];
    weight_t weight = events->settings->counts_samples ? weight_of(sample->count) : sample->period;
    events->sink->records += sample->count;
    tally_add(&event->samples, sample->count, at);
    event->weight += weight;
    if (sample->leaf_lacks_symbol)
        event->weight_without_symbol += weight;
    return weight;
}

void perf_events_see_time(struct perf_events *events, int64_t time)
{
    events->has_dates |= time_is_date(time); /* perf record -k realtime */
}

void perf_events_add_at(struct perf_events *events, const struct perf_sample *sample,
                        stack_id stack, struct location at)
{
    weight_t weight = perf_events_count(events, sample, at);
    perf_events_see_time(events, sample->time);
    enum timing timing = sample->has_time ? AT_INSTANT : UNTIMED;
    sink_add_sample(events->sink, &(struct sample){stack, weight, timing, sample->time});
}

void perf_events_add(struct perf_events *events, const struct perf_sample *sample,
                     struct location at)
{
    struct sink *sink = events->sink;
    if (sample->task == NO_NAME && !sample->stack.frames.count) {
        sink->records += sample->count;
        notes_count(&sink->notes, &nameless, sample->count, at);
        return;
    }
    struct event *event = &events->list.items[sample->event];
    event->bare_samples += sample->stack.frames.count ? 0 : sample->count;
    stack_id stack = event->root;
    if (sample->task != NO_NAME && !sample->is_cut)
        stack = sink_push(sink, stack, sample->task);
    perf_events_add_at(events, sample, sink_push_frames(sink, stack, &sample->stack), at);
}

void perf_events_merge(struct perf_events *into, const struct perf_events *from)
{
    into->has_dates |= from->has_dates;
    for (event_id id = 0; id < from->list.count; id++) {
        const struct event *other = &from->list.items[id];
        event_id own_id = perf_events_find(into, names_text(&from->names, id));
        struct event *own = &into->list.items[own_id];
        tally_add(&own->samples, other->samples.count, other->samples.first);
        own->bare_samples += other->bare_samples;
        own->weight += other->weight;
        own->weight_without_symbol += other->weight_without_symbol;
    }
}

static void set_unit(struct perf_events *events, struct str event)
{
    struct str unit = event_name_split(event).counter;
    if (str_equal(unit, STR("cpu-clock")) || str_equal(unit, STR("task-clock")))
        unit = STR("ns");
    sink_set_unit(events->sink, events->settings->counts_samples ? STR("samples") : unit);
}

static void keep_chosen(struct perf_events *events, const bool *is_chosen)
{
    name_list roots = {0};
    for (event_id id = 0; id < events->list.count; id++) {
        if (!is_chosen[id])
            continue;
        struct str name = names_text(&events->names, id);
        if (!roots.count)
            set_unit(events, name);
        array_push(&roots, sink_name(events->sink, name));
    }
    sink_keep_roots(events->sink, &roots);
    array_deinit(&roots);
}

/* With no choice, it looks at all events. */
static void note_missing_symbols(struct perf_events *events, const bool *is_chosen)
{
    weight_t all = 0;
    weight_t missing = 0;
    for (event_id id = 0; id < events->list.count; id++) {
        if (!is_chosen || is_chosen[id]) {
            all += events->list.items[id].weight;
            missing += events->list.items[id].weight_without_symbol;
        }
    }
    if (missing <= all - missing)
        return;
    struct buffer modules = {0};
    if (is_chosen)
        unnamed_list_heaviest(&events->sink->tree, &modules);
    notes_remark(&events->sink->notes,
                 "%.0f%% of the weight ends in frames with no symbol; install the debug symbols "
                 "or keep binaries unstripped, have a JIT write perf-PID.map (node "
                 "--perf-basic-prof), and for the kernel check kernel.kptr_restrict%s",
                 weight_percent(missing, all), buffer_cstr(&modules));
    buffer_deinit(&modules);
}

/* Any -F makes perf 6.1 forget that a tracepoint has call chains. */
static void note_missing_chains(struct perf_events *events, const bool *is_chosen)
{
    for (event_id id = 0; id < events->list.count; id++) {
        const struct event *event = &events->list.items[id];
        struct event_name name = event_name_split(names_text(&events->names, id));
        if (is_chosen[id] && event->bare_samples == event->samples.count &&
            event_is_tracepoint(&name))
            notes_remark(&events->sink->notes,
                         "no sample of %.*s has a call chain; record with -g, and give any "
                         "perf script -F the frames too: -F +pid,+ip,+sym,+dso",
                         STR_ARG(name.whole));
    }
}

void perf_events_finish(struct perf_events *events)
{
    sink_set_clock(events->sink, events->has_dates ? CALENDAR_CLOCK : UPTIME_CLOCK);
    if (waiting_is_wanted(&events->settings->waiting)) {
        note_missing_symbols(events, NULL);
        return;
    }
    bool *is_chosen = choose_events(&events->list, &events->names, events->settings->event_filter,
                                    &events->sink->notes);
    keep_chosen(events, is_chosen);
    note_missing_symbols(events, is_chosen);
    note_missing_chains(events, is_chosen);
    free(is_chosen);
}
