#include "collapse/perf/resolve/backlog.h"

#define MAX_BACKLOG 8192

bool backlog_offer(struct backlog *backlog, const struct perf_sample *sample, stack_id root)
{
    struct stacks *stacks = backlog->stacks;
    struct machine *machine = stacks->machine;
    if (!machine->modules.core || machine->modules.core->is_loaded ||
        stacks->settings->sample.timeline || !stacks->parts.count ||
        stacks->parts.items[0].maps != &machine->kernel)
        return false;

    struct chain_part part = stacks->parts.items[0];
    part.addresses = arena_copy(&backlog->addresses, part.addresses);
    array_push(&backlog->samples, {*sample, stacks_push_outer(stacks, root), part});
    if (backlog->samples.count == MAX_BACKLOG)
        backlog_clear(backlog);
    return true;
}

void backlog_clear(struct backlog *backlog)
{
    array_for_each(entry, &backlog->samples) {
        chains_push(&backlog->stacks->chains, &entry->stack, &entry->kernel_part);
        entry->sample.leaf_lacks_symbol = entry->stack.lacks_symbol;
        perf_events_add_at(backlog->events, &entry->sample, entry->stack.id,
                           backlog->events->sink->at);
    }
    array_deinit(&backlog->samples);
    arena_deinit(&backlog->addresses);
}
