#include "collapse/perf/text/deferred.h"

static const struct note_kind no_chain = {
    "sample", "put under [unknown], since the deferred user frames never came", NULL};

void deferred_deinit(struct deferred *deferred)
{
    names_deinit(&deferred->texts);
    buffer_deinit(&deferred->text);
    array_deinit(&deferred->open);
    array_deinit(&deferred->left_over);
    array_deinit(&deferred->first_chains);
    names_deinit(&deferred->tids_with_chain);
}

static struct chain_part make_part(struct deferred *deferred, const struct perf_sample *sample,
                                   uint64_t cookie, struct location at)
{
    struct perf_events *events = deferred->events;
    deferred->text.len = 0;
    array_for_each(frame, &sample->stack.frames) {
        buffer_add(&deferred->text, sink_text(events->sink, *frame));
        buffer_add_byte(&deferred->text, ';');
    }
    struct str task = sample->task == NO_NAME ? STR("") : sink_text(events->sink, sample->task);

    struct chain_part part = {cookie, at, *sample};
    part.sample.stack = (struct frame_list){0};
    part.event = names_intern(&deferred->texts, names_text(&events->names, sample->event));
    part.task = names_intern(&deferred->texts, task);
    part.frames = names_intern(&deferred->texts, buffer_str(&deferred->text));
    return part;
}

static void push_frames(struct sink *sink, struct str frames, struct perf_sample *sample)
{
    while (frames.len)
        frame_list_push(&sample->stack, sink, sink_name(sink, str_take_until(&frames, ';')));
}

/* `chain` is NULL if none came. */
static void complete(struct deferred *deferred, const struct chain_part *part,
                     const struct chain_part *chain)
{
    struct sink *sink = deferred->events->sink;
    const struct names *texts = &deferred->texts;
    struct perf_sample sample = part->sample;
    struct str task = names_text(texts, part->task);
    sample.task = task.len ? sink_name(sink, task) : NO_NAME;
    sample.event = perf_events_find(deferred->events, names_text(texts, part->event));

    push_frames(sink, names_text(texts, part->frames), &sample);
    push_frames(sink, chain ? names_text(texts, chain->frames) : STR(UNKNOWN_FRAME), &sample);
    sample.is_cut = chain && chain->sample.is_cut;
    if (!chain)
        notes_count(&sink->notes, &no_chain, 1, part->at);
    perf_events_add(deferred->events, &sample, part->at);
    frame_list_deinit(&sample.stack);
}

void deferred_add_sample(struct deferred *deferred, const struct perf_sample *sample,
                         uint64_t cookie, struct location at)
{
    array_push(&deferred->open, make_part(deferred, sample, cookie, at));
}

void deferred_add_chain(struct deferred *deferred, const struct perf_sample *chain, uint64_t cookie,
                        struct str tid)
{
    struct chain_part part = make_part(deferred, chain, cookie, deferred->events->sink->at);
    size_t kept = 0;
    array_for_each(open, &deferred->open) {
        if (open->cookie == cookie)
            complete(deferred, open, &part);
        else
            deferred->open.items[kept++] = *open;
    }
    deferred->open.count = kept;

    /* A task has one cookie at a time, so its later chains are for samples of this block. */
    if (names_find(&deferred->tids_with_chain, tid) == NO_NAME)
        array_push(&deferred->first_chains, part);
    if (tid.len)
        names_intern(&deferred->tids_with_chain, tid);
}

void deferred_end_block(struct deferred *deferred)
{
    array_for_each(open, &deferred->open)
        array_push(&deferred->left_over, *open);
    deferred->open.count = 0;
    names_deinit(&deferred->tids_with_chain);
}

static void copy_parts(struct names *own, part_list *into, const struct names *other,
                       const part_list *from)
{
    array_for_each(part, from) {
        struct chain_part copy = *part;
        copy.event = names_intern(own, names_text(other, part->event));
        copy.task = names_intern(own, names_text(other, part->task));
        copy.frames = names_intern(own, names_text(other, part->frames));
        array_push(into, copy);
    }
}

void deferred_merge(struct deferred *into, const struct deferred *from)
{
    copy_parts(&into->texts, &into->left_over, &from->texts, &from->left_over);
    copy_parts(&into->texts, &into->first_chains, &from->texts, &from->first_chains);
}

/* Cookies repeat from one recording to the next. */
static int by_input_and_cookie(const void *left, const void *right)
{
    const struct chain_part *a = left;
    const struct chain_part *b = right;
    if (a->at.input != b->at.input)
        return a->at.input < b->at.input ? -1 : 1;
    return (a->cookie > b->cookie) - (a->cookie < b->cookie);
}

void deferred_finish(struct deferred *deferred)
{
    part_list *chains = &deferred->first_chains;
    array_sort(chains, by_input_and_cookie);
    array_for_each(part, &deferred->left_over) {
        const struct chain_part *chain = NULL;
        if (chains->count)
            chain = bsearch(part, chains->items, chains->count, sizeof *part, by_input_and_cookie);
        complete(deferred, part, chain);
    }
}
