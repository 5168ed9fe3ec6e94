#include "render/flamegraph/embed/names.h"

/* Entries are numbered in the order in which they are added, and sorted in the end. */
struct name_collector {
    struct embedded_names *names;
    ARRAY(uint32_t) derived_entries;    /* by id in `derived` */
    ARRAY(uint32_t) entries_with_parts; /* a file, a module or an address, besides the function */
    struct buffer scratch;
};

static uint32_t add_entry(struct embedded_names *names, struct str text, name_id id)
{
    array_push(&names->texts, text);
    array_push(&names->ids, id);
    return (uint32_t)(names->texts.count - 1);
}

static uint32_t need_name(struct embedded_names *names, name_id id)
{
    if (!names->entry_of[id])
        names->entry_of[id] = add_entry(names, names_text(&names->tree->names, id), id);
    return names->entry_of[id];
}

static uint32_t need_text(struct name_collector *collector, struct str text)
{
    struct embedded_names *names = collector->names;
    name_id id = names_find(&names->tree->names, text);
    if (id != NO_NAME)
        return need_name(names, id);
    id = names_intern(&names->derived, text);
    if (id < collector->derived_entries.count)
        return collector->derived_entries.items[id];
    uint32_t entry = add_entry(names, names_text(&names->derived, id), NO_NAME);
    array_push(&collector->derived_entries, entry);
    return entry;
}

/* Whether the form in `scratch` differs from the entry's text, from which it was made. */
static bool has_new_form(const struct name_collector *collector, uint32_t entry)
{
    struct str form = buffer_str(&collector->scratch);
    return form.len && !str_equal(form, collector->names->texts.items[entry]);
}

/* Fills the renaming up to `count` entries, with names that stay as they are. */
static void extend_renaming(struct renaming *renaming, size_t count)
{
    while (renaming->entries.count < count)
        array_push(&renaming->entries, {(uint32_t)renaming->entries.count});
}

/* Renames the entry to the form in `scratch`. Entries must be renamed in ascending order. */
static void rename_entry(struct name_collector *collector, struct renaming *renaming,
                         uint32_t entry, bool joins_caller)
{
    uint32_t to = has_new_form(collector, entry)
                      ? need_text(collector, buffer_str(&collector->scratch))
                      : entry;
    extend_renaming(renaming, entry);
    array_push(&renaming->entries, {to, joins_caller});
}

static bool print_part(struct name_collector *collector, uint32_t entry, enum frame_part part)
{
    collector->scratch.len = 0;
    return frame_print_part(&collector->scratch, collector->names->texts.items[entry], part);
}

/*
 * Whether grouping by this part would change a name. A frame with no symbol is named by its module
 * already, so it is no reason to offer modules.
 */
static bool is_worth_grouping(struct name_collector *collector, enum frame_part part)
{
    array_for_each(entry, &collector->entries_with_parts) {
        if (part == PART_MODULE
                ? frame_parse_place(collector->names->texts.items[*entry]).module.len > 0
                : print_part(collector, *entry, part) && has_new_form(collector, *entry))
            return true;
    }
    return false;
}

/* Neighbours in one file or module join, as they do under folded-filter --group. */
static void add_grouping(struct name_collector *collector, enum frame_part part)
{
    struct renaming renaming = {frame_part_names[part]};
    array_for_each(entry, &collector->entries_with_parts) {
        bool has_part = print_part(collector, *entry, part);
        rename_entry(collector, &renaming, *entry,
                     has_part && (part == PART_FILE || part == PART_MODULE));
    }
    array_push(&collector->names->renamings, renaming);
}

/* Most names are a function alone, and so stay as they are in every grouping. */
static void add_groupings(struct name_collector *collector)
{
    for (uint32_t entry = FIRST_SORTED_ENTRY; entry < collector->names->texts.count; entry++) {
        struct frame frame = frame_parse(collector->names->texts.items[entry]);
        if (frame.file.len || frame.module.len || frame.address.len)
            array_push(&collector->entries_with_parts, entry);
    }
    for (enum frame_part part = PART_FUNCTION; frame_part_names[part]; part++) {
        if (is_worth_grouping(collector, part))
            add_grouping(collector, part);
    }
}

/* Call this after add_groupings(), since the names that those add are shortened too. */
static void add_shortening(struct name_collector *collector)
{
    struct renaming renaming = {"short"};
    size_t count = collector->names->texts.count;
    for (uint32_t entry = FIRST_SORTED_ENTRY; entry < count; entry++) {
        collector->scratch.len = 0;
        frame_print_short(&collector->scratch, collector->names->texts.items[entry]);
        if (has_new_form(collector, entry))
            rename_entry(collector, &renaming, entry, false);
    }
    if (renaming.entries.count)
        array_push(&collector->names->renamings, renaming);
}

static void renumber(struct renaming *renaming, const uint32_t *new_entries, size_t count)
{
    extend_renaming(renaming, count);
    struct renaming renumbered = {renaming->key};
    extend_renaming(&renumbered, count);
    for (size_t entry = 0; entry < count; entry++) {
        struct renamed renamed = renaming->entries.items[entry];
        renumbered.entries.items[new_entries[entry]] =
            (struct renamed){new_entries[renamed.to], renamed.joins_caller};
    }
    array_deinit(&renaming->entries);
    *renaming = renumbered;
}

static void sort_entries(struct embedded_names *names)
{
    size_t count = names->texts.count;
    uint32_t *order =
        names_sorted(names->texts.items + FIRST_SORTED_ENTRY, count - FIRST_SORTED_ENTRY);
    uint32_t *new_entries = memory_new(count, sizeof *new_entries);
    struct embedded_names sorted = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t entry =
            i < FIRST_SORTED_ENTRY ? i : FIRST_SORTED_ENTRY + order[i - FIRST_SORTED_ENTRY];
        name_id id = names->ids.items[entry];
        new_entries[entry] = add_entry(&sorted, names->texts.items[entry], id);
        if (id != NO_NAME)
            names->entry_of[id] = i;
    }
    array_for_each(renaming, &names->renamings)
        renumber(renaming, new_entries, count);

    array_deinit(&names->texts);
    array_deinit(&names->ids);
    names->texts = sorted.texts;
    names->ids = sorted.ids;
    free(new_entries);
    free(order);
}

static void collect(struct embedded_names *names, const bool *is_shown)
{
    size_t count = names_count(&names->tree->names);
    names->entry_of = memory_new(count, sizeof *names->entry_of);
    add_entry(names, STR("all"), NO_NAME);
    add_entry(names, STR("[omitted]"), NO_NAME);
    for (name_id id = 0; id < count; id++) {
        if (is_shown[id])
            need_name(names, id);
    }

    struct name_collector collector = {names};
    add_groupings(&collector);
    add_shortening(&collector);
    need_text(&collector, STR(HIDDEN_FRAME));
    array_deinit(&collector.derived_entries);
    array_deinit(&collector.entries_with_parts);
    buffer_deinit(&collector.scratch);
    sort_entries(names);
}

void embedded_names_init(struct embedded_names *names, const struct tree *tree,
                         const bool *is_shown)
{
    *names = (struct embedded_names){.tree = tree};
    collect(names, is_shown);
}

/* Only a node with weight in or under it becomes a frame. Children come after their parents. */
static void collect_all(void *argument)
{
    struct embedded_names *names = argument;
    const struct tree *tree = names->tree;
    bool *is_caller = memory_new(tree_size(tree), sizeof *is_caller);
    bool *is_shown = memory_new(names_count(&tree->names), sizeof *is_shown);
    for (node_id node = (node_id)tree_size(tree); --node != TREE_ROOT;) {
        if (is_caller[node] || tree_ends_stack(tree, node))
            is_caller[tree_parent(tree, node)] = is_shown[tree_name(tree, node)] = true;
    }
    collect(names, is_shown);
    free(is_shown);
    free(is_caller);
}

void embedded_names_start(struct embedded_names *names, const struct tree *tree)
{
    *names = (struct embedded_names){.tree = tree};
    future_start(&names->future, collect_all, names);
}

void embedded_names_deinit(struct embedded_names *names)
{
    future_wait(&names->future);
    array_for_each(renaming, &names->renamings)
        array_deinit(&renaming->entries);
    array_deinit(&names->renamings);
    array_deinit(&names->texts);
    array_deinit(&names->ids);
    names_deinit(&names->derived);
    free(names->entry_of);
}
