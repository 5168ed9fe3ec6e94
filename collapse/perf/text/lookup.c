#include "collapse/perf/text/lookup.h"

/* What takes the place of perf's names. With no names, those stand. */
struct renaming {
    uint32_t count;
    name_id names[];
};

void lookup_deinit(struct lookup *lookup)
{
    buffer_deinit(&lookup->line);
    line_cache_deinit(&lookup->cache);
    buffer_deinit(&lookup->key);
    buffer_deinit(&lookup->answer);
    buffer_deinit(&lookup->name);
    array_deinit(&lookup->names);
}

/*
 * The innermost address is exact, in the kernel and outside it. So is a function's first, which
 * only a signal returns to.
 */
static void move_on(struct chain_place *place, const struct frame_line *frame, size_t first)
{
    uint64_t address = 0;
    str_hex_to_u64(frame->frame.address, &address);
    if (!place->lines || !place->is_inlined || address != place->address) {
        bool is_caller = place->lines && address >> 63 == place->address >> 63;
        *place = (struct chain_place){address, is_caller, .first = first};
    }
    place->lines++;
    place->is_inlined = str_equal(frame->frame.module, STR("inlined"));
    place->is_return_address &= place->is_inlined || !str_equal(frame->offset, STR("0"));
}

static struct str resolve(struct lookup *lookup, const struct frame_line *frame, bool steps_back)
{
    lookup->info.resolve(lookup->info.context, frame, steps_back, lookup->naming->sink,
                         &lookup->answer);
    return buffer_str(&lookup->answer);
}

/* As stackcollapse-perf.pl has them: with their arguments, and with no marks. */
static void name_inlined(struct lookup *lookup, const struct frame_line *frame)
{
    struct naming *naming = lookup->naming;
    for (struct str rest = resolve(lookup, frame, lookup->place.is_return_address); rest.len;) {
        buffer_set(&lookup->name, str_take_until(&rest, '\n'));
        struct str source = naming_path(naming, str_take_until(&rest, '\n'));
        if (lookup->adds_context)
            buffer_printf(&lookup->name, ":%.*s", STR_ARG(source));
        name_id name = sink_name(naming->sink, buffer_str(&lookup->name));
        array_push(&lookup->names, naming_with_module(naming, name, frame->frame.module));
    }
}

/* Whether this machine's binary gives the line that perf gave, and so is the recorded one. */
static bool agrees_with_perf(struct lookup *lookup, const struct frame_line *frame,
                             struct str source)
{
    source = str_basename(source_without_discriminator(source));
    for (struct str rest = resolve(lookup, frame, false); rest.len;) {
        str_take_until(&rest, '\n');
        if (str_equal(str_basename(str_take_until(&rest, '\n')), source))
            return !str_starts_with(source, STR("??"));
    }
    return false;
}

/* Where inlined functions are no frames, perf's function gets the innermost one's line. */
static void name_with_lines(struct lookup *lookup, const struct frame_line *frame,
                            struct str source)
{
    struct naming *naming = lookup->naming;
    bool expands = naming->settings->inlines || lookup->place.lines > 1;
    bool has_path = naming->settings->full_paths || str_find_byte(source, '/') != STR_NOWHERE;
    struct str rest = resolve(lookup, frame, lookup->place.is_return_address);
    while (rest.len && (expands || !lookup->names.count)) {
        struct perf_frame function = frame->frame;
        struct str symbol = str_take_until(&rest, '\n');
        struct str line = str_take_until(&rest, '\n');
        if (expands && rest.len)
            function.symbol = symbol;
        naming_frame(naming, &function, false, &lookup->names);
        name_id *name = &array_last(&lookup->names);
        *name = naming_with_source(naming, *name, has_path ? line : str_basename(line));
    }
}

static const struct renaming *learn(struct lookup *lookup, struct str source)
{
    struct frame_line frame;
    frame_line_parse(buffer_str(&lookup->line), &frame);
    lookup->names.count = 0;
    if (module_is_file(frame.frame.module) && !source.len)
        name_inlined(lookup, &frame);
    else if (module_is_file(frame.frame.module) && agrees_with_perf(lookup, &frame, source))
        name_with_lines(lookup, &frame, source);

    size_t size = lookup->names.count * sizeof(name_id);
    struct renaming *renaming =
        line_cache_add(&lookup->cache, buffer_str(&lookup->key), sizeof *renaming + size);
    renaming->count = (uint32_t)lookup->names.count;
    if (size)
        memcpy(renaming->names, lookup->names.items, size);
    return renaming;
}

/* `source` is empty for the frame's own line. */
static bool rename_place(struct lookup *lookup, struct str source, struct perf_sample *sample)
{
    const struct chain_place *place = &lookup->place;
    buffer_set(&lookup->key, buffer_str(&lookup->line));
    buffer_add_byte(&lookup->key, '\n');
    buffer_add(&lookup->key, source);
    buffer_add_byte(&lookup->key, (char)(2 * place->is_return_address + (place->lines > 1)));
    const struct renaming *renaming = line_cache_find(&lookup->cache, buffer_str(&lookup->key));
    if (!renaming)
        renaming = learn(lookup, source);
    if (!renaming->count)
        return false;

    sample->stack.frames.count = place->first;
    sample->leaf_lacks_symbol &= place->first > 0;
    for (size_t i = 0; i < renaming->count; i++)
        frame_list_push(&sample->stack, lookup->naming->sink, renaming->names[i]);
    return true;
}

void lookup_take_frame(struct lookup *lookup, struct str line, size_t first,
                       struct perf_sample *sample)
{
    struct frame_line frame;
    frame_line_parse(line, &frame);
    move_on(&lookup->place, &frame, first);
    buffer_set(&lookup->line, line);
    if (lookup->naming->settings->inlines)
        rename_place(lookup, STR(""), sample);
}

bool lookup_take_source(struct lookup *lookup, struct str source, struct perf_sample *sample)
{
    bool may_differ = lookup->place.is_return_address || lookup->naming->settings->inlines;
    return lookup->place.lines && may_differ && rename_place(lookup, source, sample);
}
