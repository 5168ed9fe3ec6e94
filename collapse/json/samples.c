/* Folds samples that name the nodes of a call tree. */
#include "collapse/json/profile.h"

static const struct note_kind unknown_node = {"sample", "with a stack that the file does not have"};

/* The nodes' indexes, by scope and id. */
typedef MEMO(uint32_t) node_index;

static uint32_t find_node(node_index *by_id, uint32_t scope, name_id id)
{
    uint32_t key[] = {scope, id};
    const uint32_t *index = id == NO_NAME ? NULL : memo_find(by_id, KEY_OF(key));
    return index ? *index : NO_NODE;
}

static void link_nodes(struct json_profile *profile, node_index *by_id)
{
    array_for_each(node, &profile->nodes) {
        uint32_t key[] = {node->scope, node->id};
        bool is_new;
        *memo_get(by_id, KEY_OF(key), &is_new) = (uint32_t)(node - profile->nodes.items);
    }
    array_for_each(node, &profile->nodes) {
        if (node->parent_id != NO_NAME)
            node->parent = find_node(by_id, node->scope, node->parent_id);
    }
    array_for_each(link, &profile->links) {
        uint32_t child = find_node(by_id, profile->nodes.items[link->parent].scope, link->child_id);
        if (child != NO_NODE)
            profile->nodes.items[child].parent = link->parent;
    }
}

/* As in Chrome's DevTools, a sample lasts until the next, and the last one the mean interval. */
static void fold_track(struct json_profile *profile, node_index *by_id, struct json_track *track)
{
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
        uint32_t node = find_node(by_id, scope, sample->name);
        if (node == NO_NODE)
            sink_note(sink, &unknown_node);
        int64_t length = i + 1 < samples->count ? sample[1].time - sample->time : period;
        json_add_time(profile, node_stack(profile, root, node), track->start + sample->time, length,
                      AT_INSTANT);
    }
    sink->records += samples->count;
    sampling_add(&sink_account(sink)->sampling, weight_of((uint64_t)span + (uint64_t)period),
                 (double)period);
}

static void fold_nodes(struct json_profile *profile)
{
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct call_node *node = &profile->nodes.items[i];
        if (!node->bytes && !node->hits)
            continue;
        sink_state_unit(profile->sink, node->bytes ? STR("bytes") : STR("samples"));
        profile->sink->records++;
        sink_add_sample(profile->sink, &(struct sample){node_stack(profile, EMPTY_STACK, i),
                                                        node->bytes ? node->bytes : node->hits});
    }
}

void json_fold_samples(struct json_profile *profile)
{
    node_index by_id = {0};
    link_nodes(profile, &by_id);
    uint64_t records = profile->sink->records;
    array_for_each(track, &profile->tracks.values) {
        if (track->samples.count)
            fold_track(profile, &by_id, track);
    }
    if (profile->sink->records == records)
        fold_nodes(profile);
    memo_deinit(&by_id);
}
