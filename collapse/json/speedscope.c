#include "collapse/json/speedscope.h"

static const struct note_kind misplaced = {"event", "left out for closing a frame out of order"};
static const struct note_kind early = {"event", "moved to the time of the one before"};
static const struct note_kind unclosed = {"frame", "closed with the profile, for having no end"};
static const struct note_kind unweighed = {"sample", "left out for having no weight"};

static struct speedscope_call last_call(const struct speedscope *file, uint32_t stack)
{
    return file->calls.values.items[stack - 1];
}

void speedscope_push(struct speedscope *file, uint32_t frame)
{
    struct speedscope_call call = {file->stack, frame};
    bool is_new;
    struct speedscope_call *known = memo_get(&file->calls, KEY_OF(call), &is_new);
    *known = call;
    file->stack = (uint32_t)(known - file->calls.values.items) + 1;
}

static void advance(struct speedscope *file, weight_t time)
{
    struct speedscope_profile *profile = &array_last(&file->profiles);
    if (time <= file->now)
        return;
    array_push(&profile->stacks, file->stack);
    array_push(&profile->weights, time - file->now);
    file->now = time;
}

void speedscope_add_event(struct speedscope *file, struct sink *sink, bool opens, uint32_t frame,
                          weight_t time)
{
    array_last(&file->profiles).is_evented = true;
    if (time < file->now)
        sink_note(sink, &early);
    advance(file, time);
    if (opens)
        speedscope_push(file, frame);
    else if (file->stack && last_call(file, file->stack).frame == frame)
        file->stack = last_call(file, file->stack).callers;
    else
        sink_note(sink, &misplaced);
}

void speedscope_end_profile(struct speedscope *file, struct sink *sink)
{
    if (array_last(&file->profiles).is_evented) {
        advance(file, array_last(&file->profiles).end);
        for (; file->stack; file->stack = last_call(file, file->stack).callers)
            sink_note(sink, &unclosed);
    }
    file->stack = 0;
    file->now = 0;
}

/* `known` has the sink's stack for each of the file's that is known, and else EMPTY_STACK. */
static stack_id stack_of(const struct speedscope *file, struct sink *sink, stack_id *known,
                         uint32_t stack)
{
    node_list path = {0};
    for (; stack && !known[stack]; stack = last_call(file, stack).callers)
        array_push(&path, stack);
    stack_id result = known[stack];
    while (path.count) {
        stack = path.items[--path.count];
        uint32_t frame = last_call(file, stack).frame;
        name_id name = frame < file->frames.count ? file->frames.items[frame]
                                                  : sink_name(sink, STR(UNKNOWN_FRAME));
        result = known[stack] = sink_push(sink, result, name);
    }
    array_deinit(&path);
    return result;
}

/* In ns or bytes, which are whole. */
static weight_t in_base_unit(weight_t value, const struct unit *unit)
{
    if (!unit)
        return value;
    weight_t scaled = weight_add(weight_multiply(value, unit->size), WEIGHT_ONE / 2);
    return scaled - scaled % WEIGHT_ONE;
}

static void fold_profile(const struct speedscope *file, const struct speedscope_profile *profile,
                         struct sink *sink, stack_id *known)
{
    const struct unit *unit = profile->unit;
    bool is_timed = unit && unit->kind == UNIT_OF_TIME;
    sink_state_unit(sink, is_timed ? STR("ns") : unit ? STR("bytes") : STR("samples"));
    sink_set_clock(sink, is_timed ? TRACE_CLOCK : "");
    weight_t now = profile->is_evented ? 0 : profile->start;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        if (i >= profile->weights.count) {
            sink_note(sink, &unweighed);
            continue;
        }
        weight_t start = in_base_unit(now, unit);
        struct sample sample = {.weight = in_base_unit(profile->weights.items[i], unit)};
        now = weight_add(now, profile->weights.items[i]);
        uint32_t stack = profile->stacks.items[i];
        if (!stack && profile->is_evented)
            continue;
        sample.stack = stack ? stack_of(file, sink, known, stack)
                             : sink_push(sink, known[0], sink_name(sink, STR(NO_STACK_FRAME)));
        sample.timing = !is_timed ? UNTIMED : profile->is_evented ? OVER_SPAN : AT_INSTANT;
        sample.time = (int64_t)(start / WEIGHT_ONE);
        sink_add_sample(sink, &sample);
        sink->records++;
    }
}

void speedscope_fold(const struct speedscope *file, struct sink *sink, bool shows_threads)
{
    size_t count = file->calls.values.count + 1;
    stack_id *known = memory_new(count, sizeof *known);
    array_for_each(profile, &file->profiles) {
        if (shows_threads) {
            memset(known, 0, count * sizeof *known);
            known[0] = sink_push(sink, EMPTY_STACK, profile->name);
        }
        if (profile->stacks.count)
            fold_profile(file, profile, sink, known);
    }
    free(known);
}

void speedscope_deinit(struct speedscope *file)
{
    array_for_each(profile, &file->profiles) {
        array_deinit(&profile->stacks);
        array_deinit(&profile->weights);
    }
    array_deinit(&file->frames);
    array_deinit(&file->profiles);
    memo_deinit(&file->calls);
}
