#include "collapse/perf/resolve/leaves.h"

#include "common/base/cursor.h"
#include "common/base/hash.h"

/* Enough work to be worth a thread's start. */
#define MAX_GATHERED 16384

/* The sums repeat what the tree holds, so they are folded into it when there are more. */
#define MAX_SUMS 65536

static struct leaf_sum *find_sum(struct leaf_sums *sums, const struct leaf *leaf)
{
    uint32_t symbol = module_table_symbol(leaf->module, leaf->place);
    uint64_t hash = hash_pair((uintptr_t)leaf->module, (uint64_t)leaf->callers << 32 | symbol);
    struct probe probe = index_probe(&sums->index, hash);
    for (uint32_t id; probe_next(&probe, &id);) {
        struct leaf_sum *sum = &sums->list.items[id];
        if (sum->symbol == symbol && sum->first.callers == leaf->callers &&
            sum->first.module == leaf->module)
            return sum;
    }
    index_insert(&sums->index, &probe, sums->list.count);
    array_push(&sums->list, {*leaf, symbol});
    return &array_last(&sums->list);
}

/* Works on a copy, since the other thread writes to the cache lines around the original. */
static void *add_up(void *argument)
{
    struct leaf_sums sums = *(struct leaf_sums *)argument;
    array_for_each(leaf, &sums.due) {
        struct leaf_sum *sum = find_sum(&sums, leaf);
        sum->count++;
        sum->period += weight_of(leaf->period);
    }
    sums.due.count = 0;
    *(struct leaf_sums *)argument = sums;
    return NULL;
}

static void fold_sums(struct leaves *leaves)
{
    struct perf_events *events = leaves->events;
    struct chains *chains = &leaves->stacks->chains;
    array_for_each(sum, &leaves->sums.list) {
        const struct leaf *leaf = &sum->first;
        struct partial_stack stack = {events->list.items[leaf->event].root, leaf->callers};
        struct frame_key key = {leaf->module, leaf->place};
        chains_push_span(chains, &stack, frames_of_symbol(&chains->frames, &key, sum->symbol));
        struct perf_sample sample = {leaf->event, .count = sum->count, .period = sum->period,
                                     .leaf_lacks_symbol = stack.lacks_symbol};
        perf_events_add_at(events, &sample, stack.id, events->sink->at);
    }
    array_deinit(&leaves->sums.list);
    index_deinit(&leaves->sums.index);
}

static void hand_over(struct leaves *leaves, bool uses_thread)
{
    async_finish(&leaves->adder);
    if (leaves->sums.list.count > MAX_SUMS)
        fold_sums(leaves);
    leaf_list spent = leaves->sums.due;
    leaves->sums.due = leaves->gathered;
    leaves->gathered = spent;
    if (!uses_thread || !async_try_start(&leaves->adder, add_up, &leaves->sums))
        add_up(&leaves->sums);
}

/* Whether samples that have the same callers and symbol are alike. */
static bool can_be_summed(const struct stacks *stacks, const struct sink *sink)
{
    const struct sample_settings *settings = &stacks->settings->sample;
    bool names_addresses = settings->addresses || settings->instructions || settings->source_lines;
    return !names_addresses && !settings->timeline && !sink_keeps_times(sink) && !stacks->in_java &&
           stacks->parts.count && !stacks->parts.items[0].shows_inlined;
}

bool leaves_offer(struct leaves *leaves, event_id event, uint64_t period)
{
    struct stacks *stacks = leaves->stacks;
    if (!can_be_summed(stacks, leaves->events->sink))
        return false;
    const struct chain_part *part = &stacks->parts.items[0];
    if (!part->addresses.len) /* the unwinder found no frame */
        return false;
    uint64_t address = word_at(part->addresses, 0);
    const struct mapping *mapping = maps_find(part->maps, address);
    if (!mapping)
        return false;
    module_load(&stacks->machine->modules, mapping->module);
    if (mapping->module->jit.dump_file)
        return false;

    struct partial_stack stack = stacks_push_outer(stacks, leaves->events->list.items[event].root);
    chains_push_callers(&stacks->chains, &stack, part);
    array_push(&leaves->gathered,
               {mapping->module, mapping_place(mapping, address), period, stack.id, event});
    if (leaves->gathered.count == MAX_GATHERED)
        hand_over(leaves, leaves->may_use_thread);
    return true;
}

void leaves_finish(struct leaves *leaves)
{
    hand_over(leaves, false);
    fold_sums(leaves);
    array_deinit(&leaves->gathered);
    array_deinit(&leaves->sums.due);
}
