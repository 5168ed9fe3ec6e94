/* Folds samples that name the nodes of a call tree. */
#include "collapse/json/profile.h"

static const struct note_kind unknown_node = {"sample", "with a stack that the file does not have"};

struct known_stack {
    stack_id root;
    stack_id stack;
    bool is_known; /* for this root */
};

struct call_tree {
    struct json_profile *profile;
    MEMO(uint32_t) by_id; /* the nodes' indexes, by scope and id */
    struct known_stack *stacks;
    node_list path;
};

static uint32_t find_node(struct call_tree *calls, uint32_t scope, name_id id)
{
    uint32_t key[] = {scope, id};
    const uint32_t *index = id == NO_NAME ? NULL : memo_find(&calls->by_id, KEY_OF(key));
    return index ? *index : NO_NODE;
}

static void link_nodes(struct call_tree *calls)
{
    struct json_profile *profile = calls->profile;
    array_for_each(node, &profile->nodes) {
        uint32_t key[] = {node->scope, node->id};
        bool is_new;
        *memo_get(&calls->by_id, KEY_OF(key), &is_new) = (uint32_t)(node - profile->nodes.items);
    }
    array_for_each(node, &profile->nodes) {
        if (node->parent_id != NO_NAME)
            node->parent = find_node(calls, node->scope, node->parent_id);
    }
    array_for_each(link, &profile->links) {
        uint32_t child = find_node(calls, profile->nodes.items[link->parent].scope, link->child_id);
        if (child != NO_NODE)
            profile->nodes.items[child].parent = link->parent;
    }
}

static stack_id push_label(struct sink *sink, stack_id stack, struct str label)
{
    return sink_push(sink, stack, sink_name(sink, label));
}

/* A node whose callers are missing, or run in a circle, stands on an unknown frame. */
static stack_id stack_of(struct call_tree *calls, stack_id root, uint32_t index)
{
    struct sink *sink = calls->profile->sink;
    const struct call_node *nodes = calls->profile->nodes.items;
    stack_id unknown = push_label(sink, root, STR(UNKNOWN_FRAME));
    stack_id stack = unknown;
    for (calls->path.count = 0; index != NO_NODE; index = nodes[index].parent) {
        struct known_stack *known = &calls->stacks[index];
        if (known->is_known && known->root == root) {
            stack = known->stack;
            break;
        }
        *known = (struct known_stack){root, unknown, true};
        stack = nodes[index].parent_id == NO_NAME ? root : unknown;
        array_push(&calls->path, index);
    }
    while (calls->path.count) {
        index = calls->path.items[--calls->path.count];
        if (nodes[index].name != NO_NAME)
            stack = sink_push(sink, stack, nodes[index].name);
        calls->stacks[index].stack = stack;
    }
    return stack == root ? push_label(sink, root, STR(NO_STACK_FRAME)) : stack;
}

/* As in Chrome's DevTools, a sample lasts until the next, and the last one the mean interval. */
static void fold_track(struct call_tree *calls, struct track *track)
{
    struct json_profile *profile = calls->profile;
    struct sink *sink = profile->sink;
    event_list *samples = &track->samples;
    events_sort(samples, false);
    int64_t span = array_last(samples).time - samples->items[0].time;
    int64_t period = span / (int64_t)(samples->count > 1 ? samples->count - 1 : 1);
    uint32_t scope =
        track->has_nodes ? (uint32_t)(track - profile->tracks.values.items) : FILE_SCOPE;
    stack_id root = track_root(profile, track);

    sink_state_unit(sink, STR("ns"));
    for (size_t i = 0; i < samples->count; i++) {
        const struct event *sample = &samples->items[i];
        uint32_t node = find_node(calls, scope, sample->name);
        if (node == NO_NODE)
            sink_note(sink, &unknown_node);
        int64_t length = i + 1 < samples->count ? sample[1].time - sample->time : period;
        json_add_time(profile, stack_of(calls, root, node), track->start + sample->time, length,
                      AT_INSTANT);
    }
    sink->records += samples->count;
    sampling_add(&sink_account(sink)->sampling, weight_of((uint64_t)span + (uint64_t)period),
                 (double)period);
}

static void fold_nodes(struct call_tree *calls)
{
    struct json_profile *profile = calls->profile;
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct call_node *node = &profile->nodes.items[i];
        if (!node->bytes && !node->hits)
            continue;
        sink_state_unit(profile->sink, node->bytes ? STR("bytes") : STR("samples"));
        profile->sink->records++;
        sink_add_sample(profile->sink, &(struct sample){stack_of(calls, EMPTY_STACK, i),
                                                        node->bytes ? node->bytes : node->hits});
    }
}

void json_fold_samples(struct json_profile *profile)
{
    struct call_tree calls = {profile,
                              .stacks = memory_new(profile->nodes.count, sizeof *calls.stacks)};
    link_nodes(&calls);
    uint64_t records = profile->sink->records;
    array_for_each(track, &profile->tracks.values) {
        if (track->samples.count)
            fold_track(&calls, track);
    }
    if (profile->sink->records == records)
        fold_nodes(&calls);
    memo_deinit(&calls.by_id);
    array_deinit(&calls.path);
    free(calls.stacks);
}
