#include "collapse/waiting/reorder.h"

#define SMALL_WINDOW 512
#define LARGE_WINDOW ((size_t)1 << 19)

void reorder_deinit(struct reorder *reorder)
{
    array_deinit(&reorder->held);
    *reorder = (struct reorder){0};
}

static int by_key(const void *left, const void *right)
{
    const struct held_event *a = left;
    const struct held_event *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static void pass_on(struct reorder *reorder, size_t count, struct waiting *waiting)
{
    if (!count)
        return;
    if (reorder->has_disorder)
        array_sort(&reorder->held, by_key);
    struct held_event *held = reorder->held.items;
    for (size_t i = 0; i < count; i++) {
        if (held[i].key < reorder->passed)
            held[i].event.is_late = true;
        else
            reorder->passed = held[i].key;
        waiting_take(waiting, &held[i].event);
    }
    reorder->held.count -= count;
    memmove(held, held + count, reorder->held.count * sizeof *held);
}

/*
 * An event with no time keeps its place. Text has only microseconds, so a delayed sample may have
 * the time of the switch that followed it, and must sort before that.
 */
void reorder_take(struct reorder *reorder, const struct task_event *event, struct waiting *waiting)
{
    bool is_delayed = event->time && event->time < reorder->extent.end;
    reorder->has_disorder |= is_delayed && !reorder->trusts_order;
    if (event->time > reorder->extent.end)
        reorder->extent.end = event->time;
    if (!reorder->extent.start)
        reorder->extent.start = event->time;
    if (reorder->is_bypassed && !reorder->has_disorder) {
        reorder->passed = reorder->extent.end;
        waiting_take(waiting, event);
        return;
    }
    array_reserve(&reorder->held, reorder->held.count + 1);
    struct held_event *held = &reorder->held.items[reorder->held.count++];
    held->key = is_delayed ? event->time - 1 : reorder->extent.end;
    held->arrival = reorder->arrivals++;
    held->event = *event;

    if (reorder->held.count >= (reorder->has_disorder ? LARGE_WINDOW : SMALL_WINDOW))
        pass_on(reorder, reorder->held.count / 2, waiting);
}

void reorder_flush(struct reorder *reorder, struct waiting *waiting)
{
    pass_on(reorder, reorder->held.count, waiting);
    reorder_deinit(reorder);
}
