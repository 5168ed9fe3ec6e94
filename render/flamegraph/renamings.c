#include "render/flamegraph/renamings.h"

static uint32_t id_of(struct renamings *renamings, struct str text)
{
    name_id own = names_find(renamings->own, text);
    if (own != NO_NAME)
        return own;
    name_id derived = names_intern(&renamings->derived, text);
    size_t id = names_count(renamings->own) + derived;
    if (id == renamings->texts.count)
        array_push(&renamings->texts, names_text(&renamings->derived, derived));
    return (uint32_t)id;
}

static uint32_t id_of_form(struct renamings *renamings, uint32_t id, struct str form)
{
    return !form.len || str_equal(form, renamings->texts.items[id]) ? id : id_of(renamings, form);
}

static void keep_if_telling(struct renamings *renamings, struct renaming renaming)
{
    array_for_each(renamed, &renaming.names) {
        if (renamed->is_telling) {
            array_push(&renamings->list, renaming);
            return;
        }
    }
    array_deinit(&renaming.names);
}

/* Most names are a function alone, and so stay as they are in every grouping. Caller frees. */
static bool *flag_names_with_parts(const struct names *names)
{
    bool *has_parts = memory_new(names_count(names), sizeof *has_parts);
    for (name_id name = 0; name < names_count(names); name++) {
        struct frame frame = frame_parse(names_text(names, name));
        has_parts[name] = frame.file.len || frame.module.len || frame.address.len;
    }
    return has_parts;
}

/* As tree_group() has it. Frames with no symbol are no reason to offer modules. */
static struct renamed group(struct renamings *renamings, name_id name, enum frame_part part,
                            struct buffer *scratch)
{
    struct str text = renamings->texts.items[name];
    scratch->len = 0;
    bool has_part = frame_print_part(scratch, text, part);
    uint32_t to = id_of_form(renamings, name, buffer_str(scratch));
    return (struct renamed){
        .to = to,
        .joins_caller = has_part && (part == PART_FILE || part == PART_MODULE),
        .is_telling =
            part == PART_MODULE ? frame_parse_place(text).module.len > 0 : has_part && to != name,
    };
}

static void add_groupings(struct renamings *renamings, struct buffer *scratch)
{
    bool *has_parts = flag_names_with_parts(renamings->own);
    for (enum frame_part part = PART_FUNCTION; frame_part_names[part]; part++) {
        struct renaming renaming = {frame_part_names[part]};
        for (name_id name = 0; name < names_count(renamings->own); name++)
            array_push(&renaming.names, has_parts[name] ? group(renamings, name, part, scratch)
                                                        : (struct renamed){name});
        keep_if_telling(renamings, renaming);
    }
    free(has_parts);
}

static void add_shortening(struct renamings *renamings, struct buffer *scratch)
{
    struct renaming renaming = {"short", .follows_grouping = true};
    size_t count = renamings->texts.count;
    for (uint32_t id = 0; id < count; id++) {
        scratch->len = 0;
        frame_print_short(scratch, renamings->texts.items[id]);
        uint32_t to = id_of_form(renamings, id, buffer_str(scratch));
        array_push(&renaming.names, {to, .is_telling = to != id});
    }
    keep_if_telling(renamings, renaming);
}

static void *rename_all(void *argument)
{
    struct renamings *renamings = argument;
    array_for_each(text, &renamings->own->texts)
        array_push(&renamings->texts, *text);

    struct buffer scratch = {0};
    add_groupings(renamings, &scratch);
    add_shortening(renamings, &scratch);
    buffer_deinit(&scratch);
    renamings->hidden = id_of(renamings, STR(HIDDEN_FRAME));
    renamings->sorted = names_sorted(renamings->texts.items, renamings->texts.count);
    return NULL;
}

void renamings_start(struct renamings *renamings, const struct names *names)
{
    *renamings = (struct renamings){.own = names};
    async_start(&renamings->call, rename_all, renamings);
}

void renamings_finish(struct renamings *renamings)
{
    async_finish(&renamings->call);
}

void renamings_deinit(struct renamings *renamings)
{
    renamings_finish(renamings);
    array_for_each(renaming, &renamings->list)
        array_deinit(&renaming->names);
    array_deinit(&renamings->list);
    array_deinit(&renamings->texts);
    free(renamings->sorted);
    names_deinit(&renamings->derived);
}
