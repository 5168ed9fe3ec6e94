#include "collapse/perf/resolve/chains.h"

#include "common/base/cursor.h"

/* Every process has addresses of its own, so the runs are forgotten when they take this much. */
#define MAX_RUN_BYTES ((size_t)8 << 20)

/* Fewer callers are resolved sooner than they are looked up. */
#define MIN_RUN 3

void chains_init(struct chains *chains, struct machine *machine, struct naming *naming)
{
    *chains = (struct chains){.machine = machine,
                              .sink = naming->sink,
                              .frames = {.modules = &machine->modules, .naming = naming}};
}

static void forget_runs(struct chains *chains)
{
    names_deinit(&chains->runs);
    array_deinit(&chains->run_ends);
}

void chains_deinit(struct chains *chains)
{
    frames_deinit(&chains->frames);
    forget_runs(chains);
    buffer_deinit(&chains->key);
}

static void locate(struct chains *chains, const struct maps *maps, struct frame_key *key)
{
    const struct mapping *mapping = maps_find(maps, key->place);
    struct modules *modules = &chains->machine->modules;
    if (mapping) {
        key->module = mapping->module;
        key->place = mapping_place(mapping, key->place);
    } else if (maps == &chains->machine->kernel && modules->core &&
               module_symbol(modules, modules->core, key->place)) {
        key->module = modules->core; /* which has code beyond the range that perf records */
    }
}

void chains_push_span(struct chains *chains, struct partial_stack *stack, struct frame_span span)
{
    for (uint32_t i = 0; i < span.count; i++) {
        struct named_frame frame = chains->frames.named.items[span.first + i];
        stack_id parent = frame.traits.is_skip_point ? stack->root : stack->id;
        stack->id = sink_push(chains->sink, parent, frame.name);
        stack->lacks_symbol = frame.traits.lacks_symbol;
    }
}

static void push_frame(struct chains *chains, struct partial_stack *stack,
                       const struct chain_part *part, size_t index)
{
    struct frame_key key = {.place = word_at(part->addresses, index),
                            .in_java = stack->in_java,
                            .shows_inlined = part->shows_inlined,
                            .is_return = part->has_returns && index > 0};
    locate(chains, part->maps, &key);
    chains_push_span(chains, stack, frames_resolve(&chains->frames, &key));
    stack->depends_on_time |= key.module && module_changes(key.module);
}

static void push_each_caller(struct chains *chains, struct partial_stack *stack,
                             const struct chain_part *part)
{
    for (size_t i = word_count(part->addresses); i-- > 1;)
        push_frame(chains, stack, part, i);
}

static void push_run(struct chains *chains, struct partial_stack *stack,
                     const struct chain_part *part)
{
    if (chains->runs.arena.used > MAX_RUN_BYTES)
        forget_runs(chains);
    uint32_t context[] = {stack->id, part->maps->generation, stack->in_java, part->shows_inlined,
                          part->has_returns};
    buffer_set(&chains->key, KEY_OF(context));
    buffer_add(&chains->key, str_skip(part->addresses, WORD_SIZE));

    name_id run = names_intern(&chains->runs, buffer_str(&chains->key));
    array_extend(&chains->run_ends, run + 1);
    if (chains->run_ends.items[run] != EMPTY_STACK) {
        stack->id = chains->run_ends.items[run];
        return;
    }
    push_each_caller(chains, stack, part);
    if (!stack->depends_on_time)
        chains->run_ends.items[run] = stack->id;
}

void chains_push_callers(struct chains *chains, struct partial_stack *stack,
                         const struct chain_part *part)
{
    if (word_count(part->addresses) > MIN_RUN)
        push_run(chains, stack, part);
    else
        push_each_caller(chains, stack, part);
}

void chains_push(struct chains *chains, struct partial_stack *stack, const struct chain_part *part)
{
    chains_push_callers(chains, stack, part);
    if (part->addresses.len)
        push_frame(chains, stack, part, 0);
}
