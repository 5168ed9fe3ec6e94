#include "collapse/perf/records/callchain.h"

#include "common/base/cursor.h"

/* Any program has a few chains with no callers as it starts. */
#define MIN_CHAINS_WITHOUT_CALLERS 20

/* A larger copy makes a recording eight times as large, which a few cut stacks are not worth. */
#define MIN_CUT_PERCENT 5

/* The kernel shortens the largest copy, of 65,528 bytes, until the sample fits into a record. */
#define LARGEST_COPY 60000

#define CUT_STACK "with more stack than was copied, so that the outer frames are [unknown]"
#define BROKEN_CHAIN "with a broken call chain, counted for the task alone"

/* For addresses in the hypervisor. */
static const struct maps no_maps;

void callchain_deinit(struct callchain *chain)
{
    array_deinit(&chain->parts);
    buffer_deinit(&chain->addresses);
}

static void add_part(struct callchain *chain, struct str addresses, const struct maps *maps)
{
    if (addresses.len)
        array_push(&chain->parts, {addresses, maps, .has_returns = true});
}

/* The maps of the addresses that follow a marker. NULL if it is none that perf knows. */
static const struct maps *maps_after(struct callchain *chain, uint64_t marker,
                                     const struct maps *process)
{
    if (marker == PERF_CONTEXT_KERNEL)
        return &chain->machine->kernel;
    if (marker == PERF_CONTEXT_HV)
        return &no_maps;
    return marker == PERF_CONTEXT_USER ? process : NULL;
}

/* Where the stack is unwound by tables, a false marker among the user addresses does no harm. */
static struct str before_false_marker(struct str words)
{
    bool is_in_user_part = false;
    for (size_t i = 0; i < word_count(words); i++) {
        if (is_in_user_part && word_at(words, i) >= PERF_CONTEXT_MAX)
            return str_head(words, i * WORD_SIZE);
        is_in_user_part |= word_at(words, i) == PERF_CONTEXT_USER;
    }
    return words;
}

/* KERNEL, addresses, USER, addresses. A broken frame pointer can lead to a false marker. */
static void split_at_markers(struct callchain *chain, struct str words, const struct maps *process)
{
    const struct maps *maps = process;
    size_t start = 0;
    for (size_t i = 0; i < word_count(words) && maps; i++) {
        uint64_t word = word_at(words, i);
        if (word < PERF_CONTEXT_MAX)
            continue;
        add_part(chain, str_slice(words, start, i * WORD_SIZE), maps);
        maps = maps_after(chain, word, process);
        start = (i + 1) * WORD_SIZE;
    }
    if (maps) {
        add_part(chain, str_skip(words, start), maps);
    } else {
        chain->parts.count = 0;
        chain->counts.broken++;
    }
}

/*
 * The CPU's own stack of calls takes the place of the frame pointers'. The leaf stays the sampled
 * address, since the last call's target may be a PLT entry, or have jumped on to another function.
 */
static void replace_by_calls(struct callchain *chain, struct chain_part *part, struct str calls)
{
    buffer_set(&chain->addresses, str_head(part->addresses, WORD_SIZE));
    for (; calls.len; calls = str_skip(calls, BRANCH_WORDS * WORD_SIZE))
        buffer_add(&chain->addresses, str_head(calls, WORD_SIZE));
    part->addresses = buffer_str(&chain->addresses);
    part->has_returns = false;
}

/* An arm64 function that has no frame hides its caller from the chain, so perf records x30. */
static void add_linked_caller(struct callchain *chain, struct chain_part *part,
                              const struct user_state *user)
{
    uint64_t leaf = word_at(part->addresses, 0);
    uint64_t caller = machine_linked_caller(chain->machine, part->maps, user, leaf);
    struct str callers = str_skip(part->addresses, WORD_SIZE);
    if (!caller || str_starts_with(callers, KEY_OF(caller)))
        return;
    buffer_set(&chain->addresses, KEY_OF(leaf));
    buffer_add(&chain->addresses, KEY_OF(caller));
    buffer_add(&chain->addresses, callers);
    part->addresses = buffer_str(&chain->addresses);
}

/* Where the frame pointer holds just some number, it leads nowhere, or to what is no code. */
static void count_callers(struct callchain *chain, const struct chain_part *part)
{
    const struct mapping *caller =
        word_count(part->addresses) > 1 ? maps_find(part->maps, word_at(part->addresses, 1)) : NULL;
    chain->counts.by_frame_pointer++;
    chain->counts.without_callers += !caller || caller->module->kind == MODULE_MEMORY;
}

/* A kept chain has return addresses, as perf expects. Gives it the form in which it was unwound. */
static void restore_unwound(struct callchain *chain, struct chain_part *part)
{
    buffer_set(&chain->addresses, str_head(part->addresses, WORD_SIZE));
    for (size_t i = 1; i < word_count(part->addresses); i++) {
        uint64_t call = word_at(part->addresses, i) - 1;
        buffer_add(&chain->addresses, KEY_OF(call));
        chain->counts.stuck += call == UNKNOWN_CALLERS;
    }
    *part = (struct chain_part){buffer_str(&chain->addresses), part->maps, .is_unwound = true};
}

static bool ends_in(const struct callchain *chain, const struct maps *process)
{
    return chain->parts.count && array_last(&chain->parts).maps == process;
}

/* Makes the most of the user part of a chain that came with no copy of the stack. */
static void mend_recorded(struct callchain *chain, const struct sample_record *sample,
                          const struct perf_event_attr *event)
{
    struct chain_part *part = &array_last(&chain->parts);
    if (event_has_unwound_chains(event)) {
        restore_unwound(chain, part);
        return;
    }
    if (event_has_call_branches(event)) {
        replace_by_calls(chain, part, sample->calls);
        return;
    }
    count_callers(chain, part);
    if (sample->user.abi)
        add_linked_caller(chain, part, &sample->user);
}

/* The unwound chain takes the place of the kernel's user part, which it may draw on. */
static bool unwind(struct callchain *chain, const struct user_state *user, const struct maps *maps)
{
    struct str recorded = STR("");
    if (ends_in(chain, maps))
        recorded = chain->parts.items[--chain->parts.count].addresses;
    struct unwound unwound;
    if (!machine_unwind(chain->machine, maps, user, recorded, &unwound))
        return false;
    array_push(&chain->parts, {unwound.chain, maps, .is_unwound = true});
    chain->counts.unwound++;
    if (unwound.is_cut && unwound.needs_larger_copy) {
        chain->counts.cut++;
        chain->counts.cut_copy_size = user->stack.len;
    } else if (unwound.is_cut) {
        chain->counts.stuck++;
    }
    return true;
}

/* With no chain, the sampled address is the stack, but for a tracepoint's, which never varies. */
bool callchain_read_sample(struct callchain *chain, const struct sample_record *sample,
                           const struct perf_event_attr *event, const struct maps *process)
{
    chain->parts.count = 0;
    if (sample->has_chain && (event->sample_type & PERF_SAMPLE_STACK_USER))
        split_at_markers(chain, before_false_marker(sample->chain), process);
    else if (sample->has_chain)
        split_at_markers(chain, sample->chain, process);
    else if (event->type != PERF_TYPE_TRACEPOINT)
        add_part(chain, KEY_OF(sample->address),
                 sample->mode == PERF_RECORD_MISC_KERNEL ? &chain->machine->kernel : process);

    /* The copy is empty if the stack's top page was not in memory, as in the fault that adds it. */
    bool was_copied = sample->user.stack.len ||
                      (event->sample_type & PERF_SAMPLE_STACK_USER && ends_in(chain, process));
    if (sample->user.abi && was_copied)
        return unwind(chain, &sample->user, process);
    if (sample->has_chain && ends_in(chain, process))
        mend_recorded(chain, sample, event);
    return true;
}

void callchain_read_deferred(struct callchain *chain, const struct chain_record *deferred,
                             const struct maps *process)
{
    chain->parts.count = 0;
    add_part(chain, deferred->addresses, process);
    if (chain->parts.count)
        count_callers(chain, &chain->parts.items[0]);
}

static void note_cut_stacks(const struct chain_counts *counts, struct notes *notes,
                            struct location at)
{
    static const struct note_kind cut = {"sample", CUT_STACK, NULL};
    static const struct note_kind often_cut = {"sample", CUT_STACK,
                                               "record with --call-graph=dwarf,65528"};
    static const struct note_kind stuck = {
        "sample", "whose outer frames could not be unwound, and are [unknown]", NULL};
    notes_count(notes, &stuck, counts->stuck, at);
    bool can_be_helped = 100 * counts->cut >= MIN_CUT_PERCENT * counts->unwound &&
                         counts->cut_copy_size < LARGEST_COPY;
    notes_count(notes, can_be_helped ? &often_cut : &cut, counts->cut, at);
}

/* Chains with no callers and broken ones have the same cause, so only one note gives the cure. */
static void note_frame_pointers(const struct chain_counts *counts, struct notes *notes,
                                struct location at)
{
    static const struct note_kind broken = {"sample", BROKEN_CHAIN, NULL};
    static const struct note_kind only_broken = {
        "sample", BROKEN_CHAIN,
        "build with -fno-omit-frame-pointer, or record with --call-graph=dwarf"};
    bool lacks_callers = counts->without_callers >= MIN_CHAINS_WITHOUT_CALLERS &&
                         counts->without_callers > counts->by_frame_pointer / 3;
    notes_count(notes, lacks_callers ? &broken : &only_broken, counts->broken, at);
    if (lacks_callers)
        notes_remark(notes,
                     "%.0f%% of the user stacks have no callers, as in code that was built without "
                     "frame pointers; record with --call-graph=dwarf",
                     100.0 * (double)counts->without_callers / (double)counts->by_frame_pointer);
}

void callchain_add_notes(const struct callchain *chain, struct notes *notes, struct location at)
{
    note_cut_stacks(&chain->counts, notes, at);
    note_frame_pointers(&chain->counts, notes, at);
}
