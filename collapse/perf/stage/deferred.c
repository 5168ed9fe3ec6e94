#include "collapse/perf/stage/deferred.h"

/* A thread has one cookie at a time, so samples with other cookies pile up only if chains are lost.
 */
#define MAX_PASSED_OVER 256

static const struct note_kind no_chain = {
    "sample", "put under " UNKNOWN_FRAME ", since the deferred user frames never came",
    "record with --call-graph=fp, not fp,defer"};

static void forget_threads(struct deferred *deferred)
{
    array_for_each(thread, &deferred->threads.values)
        array_deinit(&thread->held);
    memo_deinit(&deferred->threads);
}

void deferred_deinit(struct deferred *deferred)
{
    forget_threads(deferred);
    array_deinit(&deferred->frames);
    array_deinit(&deferred->complete);
}

static struct deferring_thread *find_thread(struct deferred *deferred, uint32_t tid)
{
    bool is_new;
    return memo_get(&deferred->threads, KEY_OF(tid), &is_new);
}

static void join(struct deferred *deferred, struct perf_sample sample,
                 const struct deferred_chain *chain)
{
    sink_stack_names(deferred->sink, sample.stack, &deferred->frames);
    if (!deferred->frames.count)
        sample.leaf = chain->leaf;
    sample.stack = chain->stack;
    array_for_each(name, &deferred->frames)
        sample.stack = sink_push(deferred->sink, sample.stack, *name);
    array_push(&deferred->complete, sample);
}

static void give_up(struct deferred *deferred, perf_sample_list *held)
{
    struct sink *sink = deferred->sink;
    array_for_each(sample, held) {
        stack_id unknown = sink_push(sink, sample->task.root, sink_name(sink, STR(UNKNOWN_FRAME)));
        join(deferred, *sample, &(struct deferred_chain){.stack = unknown});
        notes_count(&sink->notes, &no_chain, 1, sample->at);
    }
    held->count = 0;
}

void deferred_add_sample(struct deferred *deferred, const struct perf_sample *sample)
{
    struct deferring_thread *thread = find_thread(deferred, sample->task.tid);
    if (sample->cookie == thread->latest.cookie)
        join(deferred, *sample, &thread->latest);
    else
        array_push(&thread->held, *sample);
}

void deferred_add_chain(struct deferred *deferred, const struct deferred_chain *chain)
{
    struct deferring_thread *thread = find_thread(deferred, chain->tid);
    thread->latest = *chain;
    size_t kept = 0;
    array_for_each(sample, &thread->held) {
        if (sample->cookie == chain->cookie)
            join(deferred, *sample, chain);
        else
            thread->held.items[kept++] = *sample;
    }
    thread->held.count = kept;
    if (kept > MAX_PASSED_OVER && chain->tid != NO_TID)
        give_up(deferred, &thread->held);
}

void deferred_end_file(struct deferred *deferred)
{
    array_for_each(thread, &deferred->threads.values)
        give_up(deferred, &thread->held);
    forget_threads(deferred);
}
