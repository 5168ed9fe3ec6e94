#include "collapse/ftrace/latency/exits.h"

static const struct note_kind nameless = {"exit", "with no entry and no name left out",
                                          "trace-cmd report -O fgraph:tailprint names them"};
static const struct note_kind no_caller = {"call tree", "with lost callers put under [unknown]"};

void exits_deinit(struct exit_stack *exits)
{
    array_deinit(&exits->calls);
    array_deinit(&exits->levels);
}

/* Gives each call its path from `root`. Read backwards, callers come before their callees. */
static void find_paths(struct ended_call *calls, size_t count, struct call_collector *collector,
                       stack_id root)
{
    ARRAY(struct ended_call *) callers = {0};
    for (struct ended_call *call = calls + count; call > calls;) {
        call--;
        stack_id caller = callers.count ? array_last(&callers)->path : root;
        call->path = call->path == NO_PATH ? sink_push(collector->sink, caller, call->function)
                                           : collector_place(collector, call->path, caller);
        if ((*collector_open_calls(collector, call->function))++)
            call->times.total = 0;

        array_push(&callers, call);
        while (callers.count && array_last(&callers) - array_last(&callers)->descendants == call)
            --*collector_open_calls(collector, callers.items[--callers.count]->function);
    }
    array_deinit(&callers);
}

/* Merges the innermost level's calls by their paths from that level. */
static void merge_level(struct exit_stack *exits, struct call_collector *collector)
{
    struct exit_level *level = &array_last(&exits->levels);
    size_t start = exits->calls.count - level->count;
    struct ended_call *calls = &exits->calls.items[start];
    find_paths(calls, level->count, collector, collector->unplaced);
    for (size_t i = 0; i < level->count; i++)
        calls[i].descendants = 0;
    level->count = level->merged = ended_calls_merge(calls, level->count);
    exits->calls.count = start + level->count;
}

/* Adds the level's calls, which must be the last ones in `calls`, and removes them. */
static void flush_level(struct exit_stack *exits, struct call_collector *collector,
                        struct exit_level *level)
{
    exits->calls.count -= level->count;
    if (level->count && collector_keeps(collector, level->ns, &level->start)) {
        stack_id root = collector_root(collector, &level->start);
        if (level->depth) {
            trace_note(collector->sink, &no_caller, level->start.line);
            root = sink_push(collector->sink, root, collector->unknown);
        }
        struct ended_call *calls = &exits->calls.items[exits->calls.count];
        find_paths(calls, level->count, collector, root);
        for (size_t i = 0; i < level->count; i++)
            collector_add(collector, &calls[i]);
    }
    level->count = level->merged = 0;
}

void exits_abandon(struct exit_stack *exits, struct call_collector *collector)
{
    for (size_t i = exits->levels.count; exits->calls.count;)
        flush_level(exits, collector, &exits->levels.items[--i]);
}

/* Removes the levels that are deeper than the exit, and returns their sum. */
static struct exit_level take_callees(struct exit_stack *exits, struct call_collector *collector,
                                      const struct trace_event *exit)
{
    struct exit_level callees = {0};
    while (exits->levels.count && array_last(&exits->levels).depth > exit->call.depth) {
        struct exit_level *deeper = &exits->levels.items[--exits->levels.count];

        /* An interrupt that comes as a call begins or ends is printed one level too deep. */
        if (deeper->depth > (size_t)exit->call.depth + 2 || exit->call.function == NO_NAME)
            flush_level(exits, collector, deeper);
        callees.count += deeper->count;
        callees.merged += deeper->merged;
        callees.ns = ns_add(callees.ns, deeper->ns);
        callees.in_interrupts = ns_add(callees.in_interrupts, deeper->in_interrupts);
    }
    return callees;
}

static struct exit_level *find_level(struct exit_stack *exits, size_t depth,
                                     const struct call_start *start)
{
    if (!exits->levels.count || array_last(&exits->levels).depth != depth)
        array_push(&exits->levels, {.depth = depth, .start = *start});
    return &array_last(&exits->levels);
}

static void drop_interrupt(struct exit_stack *exits, struct call_collector *collector,
                           const struct trace_event *exit, const struct exit_level *callees,
                           const struct call_start *start)
{
    sink_note(collector->sink, &interrupt_left_out);
    exits->calls.count -= callees->count;
    if (exit->call.depth) {
        struct exit_level *level = find_level(exits, exit->call.depth, start);
        level->in_interrupts = ns_add(level->in_interrupts, exit->call.ns);
    }
}

void exits_add(struct exit_stack *exits, struct call_collector *collector,
               const struct trace_event *exit)
{
    collector->sink->records++;
    struct exit_level callees = take_callees(exits, collector, exit);
    if (exit->call.function == NO_NAME) {
        sink_note(collector->sink, &nameless);
        return;
    }

    struct call_start start = call_start_of(exit);
    name_id function = exit->call.function;
    if (collector->settings->no_irq && collector_is_interrupt(collector, function)) {
        drop_interrupt(exits, collector, exit, &callees, &start);
        return;
    }
    uint64_t ns = ns_less(exit->call.ns, callees.in_interrupts);
    array_push(&exits->calls,
               {.path = NO_PATH, .function = function, .descendants = callees.count});
    collector_measure(collector, ns, callees.ns, &start, &array_last(&exits->calls));

    struct exit_level *level = find_level(exits, exit->call.depth, &start);
    level->count += callees.count + 1;
    level->merged += callees.merged;
    level->ns = ns_add(level->ns, ns);
    level->in_interrupts = ns_add(level->in_interrupts, callees.in_interrupts);

    if (!exit->call.depth) {
        collector_rank(collector, function, ns, &start);
        flush_level(exits, collector, level);
        exits->levels.count = 0;
    } else if (collector_should_merge(collector, level->count, level->merged)) {
        merge_level(exits, collector);
    }
}
