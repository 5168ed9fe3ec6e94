#include "collapse/perf/text/debug_frames.h"

void debug_frames_deinit(struct debug_frames *frames)
{
    array_for_each(names, &frames->known.values)
        array_deinit(names);
    memo_deinit(&frames->known);
    buffer_deinit(&frames->key);
    buffer_deinit(&frames->answer);
}

static struct str ask(struct debug_frames *frames, const struct perf_frame *frame, bool steps_back)
{
    frames->finder.find(frames->finder.context, frame, steps_back, frames->naming->sink,
                        &frames->answer);
    return buffer_str(&frames->answer);
}

/* As stackcollapse-perf.pl has them: with their arguments, and with no marks. */
static void name_inlined(struct debug_frames *frames, const struct printed_frame *printed,
                         name_list *names)
{
    struct naming *naming = frames->naming;
    for (struct str rest = ask(frames, &printed->frame, printed->is_return_address); rest.len;) {
        struct frame frame = {.function = str_take_until(&rest, '\n')};
        struct str source = naming_path(naming, str_take_until(&rest, '\n'));
        if (frames->adds_context)
            frame_set_source(&frame, source);
        name_id name = sink_frame(naming->sink, &frame);
        array_push(names, naming_with_module(naming, name, printed->frame.module));
    }
}

/* Whether this machine's binary gives the line that perf gave, and so is the recorded one. */
static bool agrees_with_perf(struct debug_frames *frames, const struct printed_frame *printed)
{
    struct str source = str_basename(source_without_discriminator(printed->source));
    for (struct str rest = ask(frames, &printed->frame, false); rest.len;) {
        str_take_until(&rest, '\n');
        if (str_equal(str_basename(str_take_until(&rest, '\n')), source))
            return !str_starts_with(source, STR("??"));
    }
    return false;
}

/* Where inlined functions are no frames, perf's function gets the innermost one's line. */
static void name_with_lines(struct debug_frames *frames, const struct printed_frame *printed,
                            name_list *names)
{
    struct naming *naming = frames->naming;
    bool expands = naming->settings->inlines || printed->has_inlined;
    bool has_path =
        naming->settings->full_paths || str_find_byte(printed->source, '/') != STR_NOWHERE;
    struct str rest = ask(frames, &printed->frame, printed->is_return_address);
    while (rest.len && (expands || !names->count)) {
        struct perf_frame function = printed->frame;
        struct str symbol = str_take_until(&rest, '\n');
        struct str line = str_take_until(&rest, '\n');
        if (expands && rest.len)
            function.symbol = symbol;
        naming_frame(naming, &function, false, names);
        name_id *name = &array_last(names);
        *name = naming_with_source(naming, *name, has_path ? line : str_basename(line));
    }
}

const name_list *debug_frames_find(struct debug_frames *frames, const struct printed_frame *printed)
{
    buffer_set(&frames->key, printed->line);
    buffer_add_byte(&frames->key, '\n');
    buffer_add(&frames->key, printed->source);
    buffer_add_byte(&frames->key, (char)(2 * printed->is_return_address + printed->has_inlined));

    bool is_new;
    name_list *names = memo_get(&frames->known, buffer_str(&frames->key), &is_new);
    if (!is_new || !module_is_file(printed->frame.module))
        return names;
    if (!printed->source.len)
        name_inlined(frames, printed, names);
    else if (agrees_with_perf(frames, printed))
        name_with_lines(frames, printed, names);
    return names;
}
