#include "render/flamegraph/embed/times.h"

#include "common/view/number.h"

/* Within these limits, a browser opens the file in a few seconds and weighs a range in 0.1 s. */
#define MAX_TEXT ((size_t)20 << 20)
#define MAX_MOMENTS ((size_t)10000000)

#define NS_PER_MINUTE (60 * NS_PER_SECOND)
#define MAX_TICK (INT64_MAX / 10)

/* A moment as it is written. */
struct tick_moment {
    int64_t ticks;
    uint64_t weight;
};

typedef ARRAY(struct tick_moment) tick_moment_list;

struct time_encoder {
    struct embedded_times *times;
    const struct moment *moments;
    weight_t divisor;

    /* The moments of embedded frame n are order[first[n]] to order[first[n + 1]), by time. */
    size_t position_count;
    uint32_t *first;
    uint32_t *order;

    size_t last_position;
    tick_moment_list instants;
    tick_moment_list spans;
};

weight_t embedded_times_divisor(const struct tree *tree)
{
    weight_t divisor = 0;
    uint64_t previous = 0;
    array_for_each(moment, &tree->moments) {
        if (moment->is_span || divisor == WEIGHT_ONE)
            return WEIGHT_ONE;
        if (moment->weight != previous)
            divisor = weight_common_divisor(weight_of(moment->weight), divisor);
        previous = moment->weight;
    }
    return divisor;
}

/* Finds the extent and the tick. That is a power of ten, so round times are whole ticks. */
static void measure(struct embedded_times *times, const struct graph *graph)
{
    struct interval extent = tree_extent(graph->tree);
    int64_t tick = NS_PER_SECOND;
    int64_t last_instant = 0;
    array_for_each(moment, &graph->tree->moments) {
        int64_t time = moment->time - extent.start;
        while (time % tick || (moment->is_span && (int64_t)moment->weight % tick))
            tick /= 10;
        if (!moment->is_span && time > last_instant)
            last_instant = time;
    }
    if (graph->layout.slots.count)
        extent.end = extent.start + graph->layout.slots.items[0].end;
    times->start = extent.start;
    times->tick = times->span_tick = tick;
    times->duration = extent.end - extent.start;
    if (times->duration == last_instant && last_instant < INT64_MAX - tick)
        times->duration += tick;
}

static int compare_by_time(const void *left, const void *right, void *moments)
{
    const struct moment *all = moments;
    return moment_compare(&all[*(const uint32_t *)left], &all[*(const uint32_t *)right]);
}

/* A line of folded text has its times in order, so most frames need no sorting. */
static void sort_by_time(uint32_t *order, size_t count, const struct moment *moments)
{
    for (size_t i = 1; i < count; i++) {
        if (moments[order[i]].time <= moments[order[i - 1]].time) {
            qsort_r(order, count, sizeof *order, compare_by_time, (void *)moments);
            return;
        }
    }
}

static void group_by_frame(struct time_encoder *encoder, const struct graph *graph,
                           const struct cut *cut)
{
    const uint32_t *frames = graph->layout.moment_frames;
    size_t count = graph->tree->moments.count;
    size_t position_count = encoder->position_count = cut->count;
    uint32_t *first = encoder->first = memory_new(position_count + 1, sizeof *first);
    uint32_t *order = encoder->order = memory_new(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        first[cut->positions[frames[i]]]++;
    for (size_t position = 0; position < position_count; position++)
        first[position + 1] += first[position];
    for (size_t i = count; i-- > 0;)
        order[--first[cut->positions[frames[i]]]] = (uint32_t)i;
    for (size_t position = 0; position < position_count; position++)
        sort_by_time(order + first[position], first[position + 1] - first[position],
                     encoder->moments);
}

static void gather(struct time_encoder *encoder, const struct moment *moment)
{
    const struct embedded_times *times = encoder->times;
    int64_t time = moment->time - times->start;
    int64_t ticks = time / times->tick;
    bool is_coarse = times->tick != times->span_tick;
    if (moment->is_span &&
        (!is_coarse || (moment_end(moment) - 1 - times->start) / times->tick != ticks))
        array_push(&encoder->spans, {time / times->span_tick, moment->weight});
    else
        array_push(&encoder->instants, {ticks, moment->weight});
}

/* The weight that all the entries have, or 0 if their weights differ. */
static uint64_t common_weight(const tick_moment_list *entries)
{
    array_for_each(entry, entries) {
        if (entry->weight != entries->items[0].weight)
            return 0;
    }
    return entries->count ? entries->items[0].weight : 0;
}

/*
 * Adds up the instants that share a tick. If all have one weight, that is written only once, so
 * joining them saves room only if it halves their number.
 */
static void join_within_ticks(tick_moment_list *instants)
{
    struct tick_moment *entries = instants->items;
    size_t repeats = 0;
    for (size_t i = 1; i < instants->count; i++)
        repeats += entries[i].ticks == entries[i - 1].ticks;
    if (!repeats || (2 * repeats < instants->count && common_weight(instants)))
        return;

    size_t last = 0;
    for (size_t i = 1; i < instants->count; i++) {
        if (entries[i].ticks == entries[last].ticks)
            entries[last].weight += entries[i].weight;
        else
            entries[++last] = entries[i];
    }
    instants->count = last + 1;
}

static void add_series(struct time_encoder *encoder, size_t position,
                       const tick_moment_list *entries, bool are_spans)
{
    if (!entries->count)
        return;
    uint64_t common = common_weight(entries);
    struct buffer *out = &encoder->times->text;
    embed_number(out, position - encoder->last_position);
    embed_number(out, 2 * entries->count + are_spans);
    embed_number(out, weight_of(common) / encoder->divisor);

    int64_t previous = 0;
    array_for_each(entry, entries) {
        embed_number(out, (weight_t)(entry->ticks - previous));
        if (!common)
            embed_number(out, weight_of(entry->weight) / encoder->divisor);
        previous = entry->ticks;
    }
    encoder->last_position = position;
    encoder->times->count += entries->count;
}

/* Writes all the series. Gives up, and returns false, if they pass a limit at this tick. */
static bool encode(struct time_encoder *encoder)
{
    struct embedded_times *times = encoder->times;
    bool must_fit = times->tick < times->duration && times->tick <= MAX_TICK;
    times->text.len = times->count = encoder->last_position = 0;
    for (size_t position = 0; position < encoder->position_count; position++) {
        encoder->instants.count = encoder->spans.count = 0;
        for (size_t i = encoder->first[position]; i < encoder->first[position + 1]; i++)
            gather(encoder, &encoder->moments[encoder->order[i]]);
        join_within_ticks(&encoder->instants);
        add_series(encoder, position, &encoder->instants, false);
        add_series(encoder, position, &encoder->spans, true);
        if (must_fit && (times->text.len > MAX_TEXT || times->count > MAX_MOMENTS))
            return false;
    }
    return true;
}

/* After 10 s comes a minute, and after 10 minutes an hour, so round times stay whole ticks. */
static int64_t longer_tick(int64_t tick)
{
    return tick * (tick == 10 * NS_PER_SECOND || tick == 10 * NS_PER_MINUTE ? 6 : 10);
}

static void describe_tick(struct embedded_times *times, struct notes *notes)
{
    const struct unit *unit = number_time_unit((double)times->tick);
    buffer_printf(&times->note, "times are rounded to %g %s in this file to limit its size",
                  (double)times->tick / (double)unit->size, unit->typeset);
    notes_remark(notes, "%s; totals are exact, and folded-filter --since --until draws a part",
                 buffer_cstr(&times->note));
}

void embedded_times_init(struct embedded_times *times, const struct graph *graph,
                         const struct cut *cut, weight_t divisor, struct notes *notes)
{
    *times = (struct embedded_times){0};
    struct time_encoder encoder = {
        .times = times, .moments = graph->tree->moments.items, .divisor = divisor};
    measure(times, graph);
    group_by_frame(&encoder, graph, cut);
    while (!encode(&encoder))
        times->tick = longer_tick(times->tick);
    if (times->tick != times->span_tick)
        describe_tick(times, notes);

    array_deinit(&encoder.spans);
    array_deinit(&encoder.instants);
    free(encoder.order);
    free(encoder.first);
}

void embedded_times_deinit(struct embedded_times *times)
{
    buffer_deinit(&times->text);
    buffer_deinit(&times->note);
}
