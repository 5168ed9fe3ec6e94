#include "common/input/sink.h"

#include <stdio.h>

#include "common/view/transform.h"

static const struct note_kind untimed = {"sample", "kept with no time, since the input gives none",
                                         NULL};

void sink_init(struct sink *sink)
{
    *sink = (struct sink){.scale = 1, .untimed_note = &untimed};
    tree_init(&sink->tree);
}

void sink_init_like(struct sink *sink, const struct sink *model)
{
    sink_init(sink);
    sink->tree.keeps_times = model->tree.keeps_times;
    sink->tree.units.is_stated = model->tree.units.is_stated;
}

void sink_deinit(struct sink *sink)
{
    tree_deinit(&sink->tree);
    notes_deinit(&sink->notes);
    buffer_deinit(&sink->failure.text);
    buffer_deinit(&sink->frame_text);
}

void sink_note(struct sink *sink, const struct note_kind *kind)
{
    notes_count(&sink->notes, kind, 1, sink->at);
}

void sink_fail(struct sink *sink, enum status status, const char *format, ...)
{
    struct failure *failure = &sink->failure;
    if (failure->status)
        return;
    failure->status = status;
    failure->at = sink->at;
    if (sink->at.file) {
        location_print(&failure->text, sink->at);
        buffer_add(&failure->text, STR(": "));
    }
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&failure->text, format, arguments);
    va_end(arguments);
}

void sink_exit_if_failed(struct sink *sink)
{
    if (sink->failure.status)
        fail(sink->failure.status, "%s", buffer_cstr(&sink->failure.text));
}

static void copy_word(char *word, size_t size, struct str text)
{
    snprintf(word, size, "%.*s", STR_ARG(text));
}

/* Weights from here on are in `name`. The tree takes the smaller of two units, to stay exact. */
static void change_unit(struct sink *sink, struct str name)
{
    struct units *units = &sink->tree.units;
    if (!name.len)
        return;
    if (!*units->weight)
        copy_word(units->weight, sizeof units->weight, name);

    const struct unit *own = unit_find(str_from(units->weight));
    const struct unit *unit = unit_find(name);
    bool is_same = str_equal(str_from(units->weight), str_head(name, sizeof units->weight - 1));
    if (!is_same && !(own && unit && own->kind == unit->kind)) {
        sink_fail(sink, STATUS_MISUSE,
                  "the input mixes the units %s and %.*s, which cannot be converted; give "
                  "profiles that measure the same thing",
                  units->weight, STR_ARG(name));
        return;
    }
    if (own && unit && unit->size < own->size) {
        tree_multiply(&sink->tree, unit_ratio(own, unit));
        copy_word(units->weight, sizeof units->weight, name);
        own = unit;
    }
    sink->unit = unit;
    sink->scale = unit_ratio(unit, own);
}

void sink_set_unit(struct sink *sink, struct str unit)
{
    copy_word(sink->tree.units.weight, sizeof sink->tree.units.weight, unit);
}

void sink_state_unit(struct sink *sink, struct str unit)
{
    sink->tree.units.is_stated = true;
    change_unit(sink, unit);
}

static void drop_times(struct sink *sink)
{
    tree_drop_times(&sink->tree);
    sink->mixes_clocks = true;
    notes_remark(&sink->notes, "the times are dropped, since they are on different clocks, such "
                               "as uptime and calendar; fold each clock's input apart");
}

void sink_set_clock(struct sink *sink, const char *clock)
{
    char *own = sink->tree.units.clock;
    if (!sink_keeps_times(sink) || !*clock || strcmp(own, clock) == 0)
        return;
    if (*own)
        drop_times(sink);
    else
        copy_word(own, sizeof sink->tree.units.clock, str_from(clock));
}

void sink_merge_units(struct sink *sink, const struct units *units)
{
    sink->tree.units.is_stated |= units->is_stated;
    change_unit(sink, str_from(units->weight));
    sink_set_clock(sink, units->clock);
}

/* Moving a tree into a sink that has none saves a copy. */
static void merge_trees(struct tree *into, struct tree *from)
{
    if (names_count(&into->names) || into->keeps_order != from->keeps_order) {
        tree_merge(into, from);
        return;
    }
    struct tree empty = *into;
    *into = *from;
    into->units = empty.units;
    into->account = empty.account;
    *from = empty;
}

void sink_merge_failure(struct sink *into, const struct sink *from)
{
    struct failure *kept = &into->failure;
    const struct failure *other = &from->failure;
    if (other->status && (!kept->status || location_compare(other->at, kept->at) < 0)) {
        kept->status = other->status;
        kept->at = other->at;
        buffer_set(&kept->text, buffer_str(&other->text));
    }
}

void sink_merge(struct sink *into, struct sink *from)
{
    sink_merge_units(into, &from->tree.units);
    if (*from->tree.units.weight && into->scale > 1)
        tree_multiply(&from->tree, into->scale);
    account_merge(&into->tree.account, &from->tree.account);
    merge_trees(&into->tree, &from->tree);
    if (into->mixes_clocks || from->mixes_clocks)
        drop_times(into);
    notes_merge(&into->notes, &from->notes);
    into->records += from->records;
    sink_merge_failure(into, from);
}

name_id sink_frame(struct sink *sink, const struct frame *frame)
{
    sink->frame_text.len = 0;
    frame_print(&sink->frame_text, frame);
    return sink_name(sink, buffer_str(&sink->frame_text));
}

stack_id sink_push_frames(struct sink *sink, stack_id callers, const struct frame_list *list)
{
    for (size_t i = list->frames.count; i-- > 0;)
        callers = sink_push(sink, callers, list->frames.items[i]);
    return callers;
}

void sink_keep_roots(struct sink *sink, const name_list *roots)
{
    bool *is_root = memory_new(names_count(&sink->tree.names), sizeof *is_root);
    array_for_each(root, roots)
        is_root[*root] = true;
    transform_remove_roots(&sink->tree, &sink->tree, is_root);
    free(is_root);
}

void sink_rebuild_stacks(struct sink *sink, frame_pusher *push, void *context)
{
    struct tree *tree = &sink->tree;
    size_t count = tree_size(tree);
    node_id *images = memory_new(count, sizeof *images);
    for (node_id node = 1; node < count; node++)
        images[node] = push(context, images[tree_parent(tree, node)], tree_name(tree, node));
    tree_move(tree, images, count);
    free(images);
}

void sink_drop_samples(struct sink *sink)
{
    tree_drop_weights(&sink->tree);
}

static void add_moment(struct sink *sink, const struct sample *sample, weight_t weight)
{
    struct moment moment = {.time = sample->time,
                            .weight = (uint64_t)(weight / WEIGHT_ONE),
                            .node = sample->stack,
                            .is_span = sample->timing == OVER_SPAN};
    if (sample->timing == UNTIMED || !moment_is_valid(&moment))
        sink_note(sink, sink->untimed_note);
    else if (moment.weight)
        array_push(&sink->tree.moments, moment);
}

void sink_add_sample(struct sink *sink, const struct sample *sample)
{
    weight_t weight = weight_multiply(sample->weight, sink->scale);
    tree_add(&sink->tree, sample->stack, weight);
    if (sink_keeps_times(sink))
        add_moment(sink, sample, weight);
}
