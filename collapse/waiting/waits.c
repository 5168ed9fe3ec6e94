#include "collapse/waiting/waits.h"

#define MAX_CREDIT (NS_PER_SECOND / 20)

void waits_init(struct waits *waits, struct sink *sink)
{
    *waits = (struct waits){
        .sink = sink,
        .blocked = sink_name(sink, STR(BLOCKED_FRAME)),
        .preempted = sink_name(sink, STR(PREEMPTED_FRAME)),
        .unknown = sink_name(sink, STR(UNKNOWN_FRAME)),
    };
}

void waits_deinit(struct waits *waits)
{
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

static void earn(struct short_waits *shorts, stack_id stack, int32_t length)
{
    struct wait_credit *chosen = shorts->credits;
    for (size_t i = 1; i < COUNT_OF(shorts->credits) && chosen->stack != stack; i++) {
        struct wait_credit *credit = &shorts->credits[i];
        if (credit->stack == stack || !credit->stack ||
            (chosen->stack && credit->length < chosen->length))
            chosen = credit;
    }
    if (chosen->stack != stack)
        *chosen = (struct wait_credit){stack};
    if (chosen->length < MAX_CREDIT)
        chosen->length += length;
}

stack_id short_waits_take(struct short_waits *shorts, const struct wait *wait, uint64_t length)
{
    if (wait->found_every > length) {
        shorts->period = wait->found_every;
        earn(shorts, wait->stack, (int32_t)(wait->found_every - length));
    }
    if (wait->stack != EMPTY_STACK || length >= 2 * (uint64_t)shorts->period)
        return wait->stack;

    /* Looks come by chance, so a stack may be one period in debt. */
    struct wait_credit none = {EMPTY_STACK, -(int32_t)shorts->period};
    struct wait_credit *richest = &none;
    for (size_t i = 0; i < COUNT_OF(shorts->credits); i++) {
        if (shorts->credits[i].stack && shorts->credits[i].length > richest->length)
            richest = &shorts->credits[i];
    }
    richest->length -= (int32_t)length;
    return richest->stack;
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
    for (struct interval part; waits_take_counted(waits, &rest, &part);) {
        weight_t weight = weight_of((uint64_t)(part.end - part.start));
        sink_add_sample(sink, &(struct sample){stack, weight, OVER_SPAN, part.start});
    }
}
