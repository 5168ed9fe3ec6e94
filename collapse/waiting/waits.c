#include "collapse/waiting/waits.h"

/* At each short wait that is found, the earlier ones count a little less. */
#define FADING 0.97F

/* Looks find fewer waits than their due, since a thread that is woken is hidden until it runs. */
#define MAX_RECEIVED_PER_EARNED 2

void waits_init(struct waits *waits, struct sink *sink)
{
    *waits = (struct waits){
        .sink = sink,
        .spans.sink = sink,
        .blocked = sink_name(sink, STR(BLOCKED_FRAME)),
        .preempted = sink_name(sink, STR(PREEMPTED_FRAME)),
        .unknown = sink_name(sink, STR(UNKNOWN_FRAME)),
    };
}

void waits_deinit(struct waits *waits)
{
    spans_deinit(&waits->spans);
    memo_deinit(&waits->with_waker);
    array_deinit(&waits->frames);
}

bool waits_stack_has(struct waits *waits, stack_id stack, struct str function)
{
    sink_stack_names(waits->sink, stack, &waits->frames);
    array_for_each(name, &waits->frames) {
        if (str_equal(frame_parse(sink_text(waits->sink, *name)).function, function))
            return true;
    }
    return false;
}

static void earn(struct short_waits *shorts, stack_id stack, float length)
{
    struct short_wait *chosen = shorts->stacks;
    for (size_t i = 0; i < COUNT_OF(shorts->stacks); i++) {
        struct short_wait *entry = &shorts->stacks[i];
        entry->earned *= FADING;
        entry->received *= FADING;
        if (chosen->stack != stack && (entry->stack == stack || entry->earned < chosen->earned))
            chosen = entry;
    }
    if (chosen->stack != stack)
        *chosen = (struct short_wait){stack};
    chosen->earned += length;
}

stack_id short_waits_take(struct short_waits *shorts, const struct wait *wait, uint64_t length)
{
    if (wait->found_every > length) {
        shorts->period = wait->found_every;
        earn(shorts, wait->stack, (float)(wait->found_every - length));
    }
    if (wait->stack != EMPTY_STACK || wait->state != TASK_BLOCKED ||
        length >= 2 * (uint64_t)shorts->period)
        return wait->stack;

    struct short_wait none = {EMPTY_STACK, 1, MAX_RECEIVED_PER_EARNED};
    struct short_wait *neediest = &none;
    for (size_t i = 0; i < COUNT_OF(shorts->stacks); i++) {
        struct short_wait *entry = &shorts->stacks[i];
        if (entry->received * neediest->earned < neediest->received * entry->earned)
            neediest = entry;
    }
    neediest->received += (float)length;
    return neediest->stack;
}

static stack_id push_waker(struct waits *waits, stack_id stack, stack_id waker)
{
    struct sink *sink = waits->sink;
    stack = sink_push(sink, stack, sink_name(sink, STR(WAKER_SEPARATOR)));
    sink_stack_names(sink, waker, &waits->frames);
    for (size_t i = waits->frames.count; i-- > 0;) {
        struct frame frame = frame_parse(sink_text(sink, waits->frames.items[i]));
        frame.mark = 'w';
        stack = sink_push(sink, stack, sink_frame(sink, &frame));
    }
    return stack;
}

static stack_id join(struct waits *waits, stack_id blocked, stack_id waker)
{
    stack_id key[] = {blocked, waker};
    bool is_new;
    stack_id *joined = memo_get(&waits->with_waker, KEY_OF(key), &is_new);
    if (is_new)
        *joined = push_waker(waits, blocked, waker);
    return *joined;
}

void waits_add(struct waits *waits, stack_id root, const struct wait *wait, uint64_t length)
{
    if (!length)
        return;
    struct sink *sink = waits->sink;
    bool is_blocked = wait->state == TASK_BLOCKED;
    stack_id stack = wait->stack;
    if (stack == EMPTY_STACK || stack == root)
        stack = sink_push(sink, root, waits->unknown);
    stack = sink_push(sink, stack, is_blocked ? waits->blocked : waits->preempted);
    if (is_blocked && wait->waker != EMPTY_STACK)
        stack = join(waits, stack, wait->waker);
    if (!wait->start) {
        sink_add_sample(sink, &(struct sample){stack, weight_of(length)});
        return;
    }
    struct interval rest = {wait->start, wait->start + (int64_t)length};
    for (struct interval part; waits_take_counted(waits, &rest, &part);)
        spans_add(&waits->spans, (struct held_span){part, stack});
}
