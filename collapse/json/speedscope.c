#include "collapse/json/speedscope.h"

static const struct note_kind misplaced = {"event", "left out for closing a frame out of order"};
static const struct note_kind early = {"event", "moved to the time of the one before"};
static const struct note_kind unclosed = {"frame", "closed with the profile, for having no end"};
static const struct note_kind unweighed = {"sample", "left out for having no weight"};

static struct call_node *innermost(const struct speedscope *file)
{
    return &file->tree->nodes.items[file->stack];
}

void speedscope_push(struct speedscope *file, uint32_t frame)
{
    uint32_t key[] = {file->stack, frame};
    bool is_new;
    uint32_t *node = memo_get(&file->calls, KEY_OF(key), &is_new);
    if (is_new) {
        *node = (uint32_t)file->tree->nodes.count;
        array_push(&file->tree->nodes, {FILE_SCOPE, NO_NAME, NO_NAME, file->stack, frame});
    }
    file->stack = *node;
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

void speedscope_add_event(struct speedscope *file, bool opens, uint32_t frame, weight_t time)
{
    struct sink *sink = file->tree->sink;
    array_last(&file->profiles).is_evented = true;
    if (time < file->now)
        sink_note(sink, &early);
    advance(file, time);
    if (opens)
        speedscope_push(file, frame);
    else if (file->stack != NO_NODE && innermost(file)->name == frame)
        file->stack = innermost(file)->parent;
    else
        sink_note(sink, &misplaced);
}

void speedscope_end_profile(struct speedscope *file)
{
    if (array_last(&file->profiles).is_evented)
        advance(file, array_last(&file->profiles).end);
    for (; file->stack != NO_NODE; file->stack = innermost(file)->parent)
        sink_note(file->tree->sink, &unclosed);
    file->now = 0;
}

/* In ns or bytes, which are whole. */
static weight_t in_base_unit(weight_t value, const struct unit *unit)
{
    if (!unit)
        return value;
    weight_t scaled = weight_add(weight_multiply(value, unit->size), WEIGHT_ONE / 2);
    return scaled - scaled % WEIGHT_ONE;
}

static void fold_profile(struct json_profile *tree, const struct speedscope_profile *profile)
{
    struct sink *sink = tree->sink;
    stack_id root = tree->shows_threads ? sink_push(sink, EMPTY_STACK, profile->name) : EMPTY_STACK;
    const struct unit *unit = profile->unit;
    bool is_timed = unit && unit->kind == UNIT_OF_TIME;
    struct str untimed_unit = unit ? STR("bytes") : STR("samples");
    sink_state_unit(sink, is_timed ? STR("ns") : untimed_unit);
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
        uint32_t node = profile->stacks.items[i];
        if (node == NO_NODE && profile->is_evented)
            continue;
        sample.stack = node == NO_NODE ? sink_push_text(sink, root, STR(NO_STACK_FRAME))
                                       : node_stack(tree, root, node);
        if (is_timed)
            sample.timing = profile->is_evented ? OVER_SPAN : AT_INSTANT;
        sample.time = (int64_t)(start / WEIGHT_ONE);
        sink_add_sample(sink, &sample);
        sink->records++;
    }
}

void speedscope_fold(const struct speedscope *file)
{
    array_for_each(index, &file->calls.values) {
        name_id *name = &file->tree->nodes.items[*index].name;
        *name = *name < file->frames.count ? file->frames.items[*name]
                                           : sink_name(file->tree->sink, STR(UNKNOWN_FRAME));
    }
    array_for_each(profile, &file->profiles) {
        if (profile->stacks.count)
            fold_profile(file->tree, profile);
    }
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
