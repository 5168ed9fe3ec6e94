#include "collapse/perf/resolve/wait_stacks.h"

/* Every process has addresses of its own, so the chains are forgotten when they take this much. */
#define MAX_CHAIN_BYTES ((size_t)4 << 20)

void wait_stacks_deinit(struct wait_stacks *known)
{
    names_deinit(&known->chains);
    array_deinit(&known->list);
    buffer_deinit(&known->key);
}

static bool has_chain_alone(const struct sample_record *sample)
{
    return sample->has_chain && !sample->later_chain.len && !sample->calls.len && !sample->user.abi;
}

static struct wait_stack read_stack(struct stacks *stacks, const struct record *record,
                                    bool *may_be_kept)
{
    struct chain_counts before = stacks->counts;
    stacks_read(stacks, record);
    struct partial_stack stack = stacks_push(stacks, EMPTY_STACK);
    *may_be_kept = !stack.depends_on_time && !stacks->has_note;
    return (struct wait_stack){
        stack.id, {stacks->counts.user - before.user, stacks->counts.leaf_only - before.leaf_only}};
}

static struct wait_stack *find_entry(struct wait_stacks *known, struct machine *machine,
                                     const struct record *record,
                                     const struct machine_thread *thread)
{
    if (known->chains.arena.used > MAX_CHAIN_BYTES)
        wait_stacks_deinit(known);
    uint32_t context[] = {thread->label,
                          thread->comm,
                          machine_maps(machine, thread)->generation,
                          machine->kernel.generation,
                          record->sample.event,
                          record->misc};
    buffer_set(&known->key, KEY_OF(context));
    buffer_add(&known->key, record->sample.chain);
    name_id id = names_intern(&known->chains, buffer_str(&known->key));
    array_extend(&known->list, id + 1);
    return &known->list.items[id];
}

stack_id wait_stacks_find(struct wait_stacks *known, struct stacks *stacks,
                          const struct record *record, const struct machine_thread *thread)
{
    bool may_be_kept;
    if (!has_chain_alone(&record->sample))
        return read_stack(stacks, record, &may_be_kept).stack;

    struct wait_stack *entry = find_entry(known, stacks->machine, record, thread);
    if (entry->stack != EMPTY_STACK) {
        stacks->counts.user += entry->counts.user;
        stacks->counts.leaf_only += entry->counts.leaf_only;
        return entry->stack;
    }
    struct wait_stack fresh = read_stack(stacks, record, &may_be_kept);
    if (may_be_kept)
        *entry = fresh;
    return fresh.stack;
}
