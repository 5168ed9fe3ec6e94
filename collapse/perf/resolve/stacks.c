#include "collapse/perf/resolve/stacks.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/cursor.h"

static const struct note_kind cut_stack = {
    "sample", "with more stack than perf copied, so that the outer frames are missing",
    "record with --call-graph dwarf,65528"};

static const struct note_kind broken_chain = {
    "sample", "with a broken call chain, counted for the task alone",
    "build with -fno-omit-frame-pointer, or record with --call-graph dwarf"};

static const struct note_kind missing_chain = {
    "sample", "without user frames, since the deferred call chain never came",
    "record with --call-graph fp, not fp,defer"};

/* Fewer are seen as any program starts. */
#define MIN_LEAF_ONLY_CHAINS 20

/* For addresses in the hypervisor. */
static const struct maps no_maps;

void stacks_init(struct stacks *stacks, const struct perfdata_settings *settings,
                 struct recording *recording, struct machine *machine, struct naming *naming)
{
    *stacks = (struct stacks){settings, &recording->metadata, recording, machine, naming};
    chains_init(&stacks->chains, stacks->machine, stacks->naming);
    stacks->unwinder.rules.modules = &machine->modules;
}

void stacks_deinit(struct stacks *stacks)
{
    array_deinit(&stacks->parts);
    buffer_deinit(&stacks->addresses);
    unwinder_deinit(&stacks->unwinder);
    chains_deinit(&stacks->chains);
}

/* A thread whose name was not recorded is ":2209". */
static name_id label_thread(struct stacks *stacks, const struct machine_thread *thread)
{
    char pid[sizeof "-2147483648"];
    char tid[sizeof ":-2147483648"];
    snprintf(pid, sizeof pid, "%" PRId32, (int32_t)thread->pid);
    snprintf(tid, sizeof tid, ":%" PRId32, (int32_t)thread->tid);

    struct perf_task task = {str_from(tid), str_from(pid), str_from(tid + 1)};
    if (thread->comm != NO_NAME)
        task.comm = str_trim(names_text(&stacks->machine->comms, thread->comm));
    return naming_task(stacks->naming, &task);
}

stack_id stacks_task(struct stacks *stacks, struct machine_thread *thread)
{
    struct sink *sink = stacks->naming->sink;
    if (thread->label == NO_NAME)
        thread->label = label_thread(stacks, thread);
    return sink_push(sink, EMPTY_STACK,
                     thread->label == NO_NAME ? sink_name(sink, STR(UNKNOWN_FRAME))
                                              : thread->label);
}

static void read_task(struct stacks *stacks, struct machine_thread *thread)
{
    if (thread->label == NO_NAME)
        thread->label = label_thread(stacks, thread);
    stacks->task = thread->label;
    stacks->in_java =
        thread->comm != NO_NAME &&
        task_is_java(&(struct perf_task){names_text(&stacks->machine->comms, thread->comm)});
}

static void add_note(struct stacks *stacks, const struct note_kind *kind)
{
    sink_note(stacks->naming->sink, kind);
    stacks->has_note = true;
}

static void add_part(struct stacks *stacks, struct str addresses, const struct maps *maps)
{
    const struct perfdata_settings *settings = stacks->settings;
    if (addresses.len)
        array_push(&stacks->parts,
                   {addresses, maps, settings->sample.inlines && !settings->no_inline,
                    .has_returns = true});
}

/* The maps of the addresses that follow a marker. NULL if it is none that perf knows. */
static const struct maps *maps_after(struct stacks *stacks, uint64_t marker,
                                     const struct maps *user)
{
    if (marker == PERF_CONTEXT_KERNEL)
        return &stacks->machine->kernel;
    if (marker == PERF_CONTEXT_HV)
        return &no_maps;
    return marker == PERF_CONTEXT_USER ? user : NULL;
}

/* KERNEL, addresses, USER, addresses. A broken frame pointer can lead to a false marker. */
static void read_chain(struct stacks *stacks, struct str chain, const struct maps *user)
{
    const struct maps *maps = user;
    size_t start = 0;
    for (size_t i = 0; i < word_count(chain) && maps; i++) {
        uint64_t word = word_at(chain, i);
        if (word < PERF_CONTEXT_MAX)
            continue;
        add_part(stacks, str_slice(chain, start, i * WORD_SIZE), maps);
        if (word == CONTEXT_USER_DEFERRED && i + 2 == word_count(chain)) {
            add_note(stacks, &missing_chain);
            return;
        }
        maps = maps_after(stacks, word, user);
        start = (i + 1) * WORD_SIZE;
    }
    if (maps) {
        add_part(stacks, str_skip(chain, start), maps);
    } else {
        stacks->parts.count = 0;
        add_note(stacks, &broken_chain);
    }
}

/*
 * The CPU's own stack of calls takes the place of the frame pointers'. perf shows the last call's
 * target as the leaf, though that may be a PLT entry, or have jumped on to another function.
 */
static void read_calls(struct stacks *stacks, struct chain_part *part, struct str calls)
{
    buffer_set(&stacks->addresses, str_head(part->addresses, WORD_SIZE));
    for (; calls.len; calls = str_skip(calls, BRANCH_WORDS * WORD_SIZE))
        buffer_add(&stacks->addresses, str_head(calls, WORD_SIZE));
    part->addresses = buffer_str(&stacks->addresses);
    part->has_returns = false;
}

/* An arm64 function that has no frame hides its caller from the chain, so perf records x30. */
static void add_linked_caller(struct stacks *stacks, struct chain_part *part,
                              const struct user_state *user)
{
    struct registers registers;
    if (!registers_read(&registers, stacks->metadata->system.architecture, user))
        return;
    registers.pc = word_at(part->addresses, 0);
    uint64_t caller = unwinder_linked_caller(&stacks->unwinder, part->maps, &registers);
    struct str callers = str_skip(part->addresses, WORD_SIZE);
    if (!caller || str_starts_with(callers, KEY_OF(caller)))
        return;
    buffer_set(&stacks->addresses, KEY_OF(registers.pc));
    buffer_add(&stacks->addresses, KEY_OF(caller));
    buffer_add(&stacks->addresses, callers);
    part->addresses = buffer_str(&stacks->addresses);
}

/* A frame pointer that is any other number leads nowhere, or to something that is no code. */
static bool has_caller(const struct chain_part *part)
{
    const struct mapping *mapping =
        word_count(part->addresses) > 1 ? maps_find(part->maps, word_at(part->addresses, 1)) : NULL;
    return mapping && mapping->module->kind != MODULE_MEMORY;
}

/* `part` is what the kernel found by following the process's frame pointers. */
static void improve_chain(struct stacks *stacks, struct chain_part *part,
                          const struct sample_record *sample, const struct perf_event_attr *event)
{
    if (event_has_call_branches(event)) {
        read_calls(stacks, part, sample->calls);
        return;
    }
    stacks->counts.user++;
    stacks->counts.leaf_only += !has_caller(part);
    if (sample->user.abi)
        add_linked_caller(stacks, part, &sample->user);
}

void stacks_note_frame_pointers(const struct stacks *stacks)
{
    uint64_t count = stacks->counts.leaf_only;
    if (count >= MIN_LEAF_ONLY_CHAINS && count > stacks->counts.user / 3)
        notes_remark(&stacks->naming->sink->notes,
                     "%.0f%% of the user stacks have no callers, as in code that was built without "
                     "frame pointers; record with --call-graph dwarf (perf-to-svg --dwarf)",
                     100.0 * (double)count / (double)stacks->counts.user);
}

static void unwind(struct stacks *stacks, const struct user_state *user, const struct maps *maps)
{
    struct registers registers;
    if (!registers_read(&registers, stacks->metadata->system.architecture, user)) {
        recording_decline(stacks->recording, "only x86-64 and arm64 stacks can be unwound here");
        return;
    }
    struct unwound unwound = unwinder_run(&stacks->unwinder, maps, &registers, user->stack);
    array_push(&stacks->parts, {unwound.chain, maps, !stacks->settings->no_inline});
    if (unwound.is_cut && user->is_stack_cut)
        add_note(stacks, &cut_stack);
}

/* With no chain, the sampled address is the stack; but a tracepoint's is always the same. */
void stacks_read(struct stacks *stacks, const struct record *record)
{
    const struct sample_record *sample = &record->sample;
    const struct perf_event_attr *event = &stacks->metadata->events.items[sample->event].attributes;
    unsigned mode = record_mode(record);
    if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        recording_decline(stacks->recording,
                          "this recording has samples of a virtual machine's guest");

    struct machine_thread *thread = machine_thread(stacks->machine, record->pid, record->tid);
    const struct maps *user = machine_maps(stacks->machine, thread);
    read_task(stacks, thread);
    stacks->machine->modules.now = record->time;

    stacks->parts.count = 0;
    stacks->has_note = false;
    if (sample->has_chain)
        read_chain(stacks, sample->chain, user);
    else if (event->type != PERF_TYPE_TRACEPOINT)
        add_part(stacks, KEY_OF(sample->address),
                 mode == PERF_RECORD_MISC_KERNEL ? &stacks->machine->kernel : user);
    add_part(stacks, sample->later_chain, user);
    if (sample->has_chain && stacks->parts.count && array_last(&stacks->parts).maps == user)
        improve_chain(stacks, &array_last(&stacks->parts), sample, event);
    if (sample->user.abi && sample->user.stack.len)
        unwind(stacks, &sample->user, user);
}

struct partial_stack stacks_push_outer(struct stacks *stacks, stack_id root)
{
    struct sink *sink = stacks->naming->sink;
    name_id task = stacks->task == NO_NAME ? sink_name(sink, STR(UNKNOWN_FRAME)) : stacks->task;
    struct partial_stack stack = {root, sink_push(sink, root, task), stacks->in_java};
    for (size_t i = stacks->parts.count; i-- > 1;)
        chains_push(&stacks->chains, &stack, &stacks->parts.items[i]);
    return stack;
}

struct partial_stack stacks_push(struct stacks *stacks, stack_id root)
{
    struct partial_stack stack = stacks_push_outer(stacks, root);
    if (stacks->parts.count)
        chains_push(&stacks->chains, &stack, &stacks->parts.items[0]);
    return stack;
}
