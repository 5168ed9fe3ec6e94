#include "collapse/json/profile.h"

stack_id track_root(struct json_profile *profile, const struct json_track *track)
{
    if (!profile->shows_threads)
        return EMPTY_STACK;
    if (track->thread.len)
        track = memo_find(&profile->tracks, track->thread);
    struct buffer label = {0};
    if (track->name.len)
        buffer_add(&label, track->name);
    else
        frame_print_label(&label, "thread ", str_basename(memo_key(&profile->tracks, track)));
    stack_id root = sink_push_text(profile->sink, EMPTY_STACK, buffer_str(&label));
    buffer_deinit(&label);
    return root;
}

/*
 * Climbs to a node whose stack is known, and pushes the names on the way back. A node is taken to
 * be unknown while the climb goes on, so a circle of nodes ends there too.
 */
stack_id node_stack(struct json_profile *profile, stack_id root, uint32_t index)
{
    struct sink *sink = profile->sink;
    stack_id unknown = sink_push_text(sink, root, STR(UNKNOWN_FRAME));
    stack_id stack = unknown;
    while (index != NO_NODE) {
        struct call_node *node = &profile->nodes.items[index];
        if (node->known.is_valid && node->known.root == root) {
            stack = node->known.stack;
            break;
        }
        node->known = (struct known_stack){root, unknown, true};
        stack = node->parent_id == NO_NAME ? root : unknown;
        array_push(&profile->path, index);
        index = node->parent;
    }
    for (; profile->path.count; profile->path.count--) {
        struct call_node *node = &profile->nodes.items[array_last(&profile->path)];
        if (node->name != NO_NAME)
            stack = sink_push(sink, stack, node->name);
        node->known.stack = stack;
    }
    return stack == root ? sink_push_text(sink, root, STR(NO_STACK_FRAME)) : stack;
}

static int compare_times(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_spans(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->time == b->time && a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return compare_times(a, b);
}

void events_sort(event_list *events, bool nests)
{
    int (*compare)(const void *, const void *) = nests ? compare_spans : compare_times;
    for (size_t i = 1; i < events->count; i++) {
        if (compare(&events->items[i - 1], &events->items[i]) > 0) {
            array_sort(events, compare);
            return;
        }
    }
}

void json_add_time(struct json_profile *profile, stack_id stack, int64_t start, int64_t length,
                   enum timing timing)
{
    if (length <= 0)
        return;
    struct interval *covered = &profile->covered;
    int64_t first = within_limits(start);
    int64_t last = within_limits(first + within_limits(length));
    bool is_first = covered->start == covered->end;
    covered->start = is_first || first < covered->start ? first : covered->start;
    covered->end = is_first || last > covered->end ? last : covered->end;
    sink_set_clock(profile->sink, time_is_date(start) ? CALENDAR_CLOCK : UPTIME_CLOCK);
    sink_add_sample(profile->sink,
                    &(struct sample){stack, weight_of((uint64_t)length), timing, start});
}

void json_profile_deinit(struct json_profile *profile)
{
    names_deinit(&profile->ids);
    array_deinit(&profile->nodes);
    array_deinit(&profile->links);
    array_deinit(&profile->path);
    array_for_each(track, &profile->tracks.values) {
        array_deinit(&track->samples);
        array_deinit(&track->events);
    }
    memo_deinit(&profile->tracks);
}
