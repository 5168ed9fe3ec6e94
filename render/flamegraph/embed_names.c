#include "render/flamegraph/embed_names.h"

/* Lines are numbered as they come, and sorted in the end. */
struct collector {
    struct embedded_names *names;
    ARRAY(uint32_t) derived_lines;    /* by id in `derived` */
    ARRAY(uint32_t) lines_with_parts; /* a file, a module or an address, besides the function */
    struct buffer scratch;
};

static uint32_t add_line(struct embedded_names *names, struct str text, name_id id)
{
    array_push(&names->texts, text);
    array_push(&names->ids, id);
    return (uint32_t)(names->texts.count - 1);
}

static uint32_t need_name(struct embedded_names *names, name_id id)
{
    if (!names->line_of[id])
        names->line_of[id] = add_line(names, names_text(&names->tree->names, id), id);
    return names->line_of[id];
}

static uint32_t need_text(struct collector *collector, struct str text)
{
    struct embedded_names *names = collector->names;
    name_id id = names_find(&names->tree->names, text);
    if (id != NO_NAME)
        return need_name(names, id);
    id = names_intern(&names->derived, text);
    if (id < collector->derived_lines.count)
        return collector->derived_lines.items[id];
    uint32_t line = add_line(names, names_text(&names->derived, id), NO_NAME);
    array_push(&collector->derived_lines, line);
    return line;
}

/* Whether `scratch`, which was made of that line's text, is another name. */
static bool has_new_form(const struct collector *collector, uint32_t line)
{
    struct str form = buffer_str(&collector->scratch);
    return form.len && !str_equal(form, collector->names->texts.items[line]);
}

/* The lines that a renaming has not come to stay as they are. */
static void extend_renaming(struct renaming *renaming, size_t count)
{
    while (renaming->lines.count < count)
        array_push(&renaming->lines, {(uint32_t)renaming->lines.count});
}

/* Renames the line to `scratch`. */
static void rename_line(struct collector *collector, struct renaming *renaming, uint32_t line,
                        bool joins_caller)
{
    uint32_t to = has_new_form(collector, line)
                      ? need_text(collector, buffer_str(&collector->scratch))
                      : line;
    extend_renaming(renaming, line);
    array_push(&renaming->lines, {to, joins_caller});
}

static bool print_part(struct collector *collector, uint32_t line, enum frame_part part)
{
    collector->scratch.len = 0;
    return frame_print_part(&collector->scratch, collector->names->texts.items[line], part);
}

/* Frames with no symbol are no reason to offer modules. */
static bool is_telling(struct collector *collector, enum frame_part part)
{
    array_for_each(line, &collector->lines_with_parts) {
        if (part == PART_MODULE
                ? frame_parse_place(collector->names->texts.items[*line]).module.len > 0
                : print_part(collector, *line, part) && has_new_form(collector, *line))
            return true;
    }
    return false;
}

/* As tree_group() has it. */
static void add_grouping(struct collector *collector, enum frame_part part)
{
    struct renaming renaming = {frame_part_names[part]};
    array_for_each(line, &collector->lines_with_parts) {
        bool has_part = print_part(collector, *line, part);
        rename_line(collector, &renaming, *line,
                    has_part && (part == PART_FILE || part == PART_MODULE));
    }
    array_push(&collector->names->renamings, renaming);
}

/* Most names are a function alone, and so stay as they are in every grouping. */
static void add_groupings(struct collector *collector)
{
    for (uint32_t line = FIRST_SORTED_LINE; line < collector->names->texts.count; line++) {
        struct frame frame = frame_parse(collector->names->texts.items[line]);
        if (frame.file.len || frame.module.len || frame.address.len)
            array_push(&collector->lines_with_parts, line);
    }
    for (enum frame_part part = PART_FUNCTION; frame_part_names[part]; part++) {
        if (is_telling(collector, part))
            add_grouping(collector, part);
    }
}

/* It also applies to what the groupings made. */
static void add_shortening(struct collector *collector)
{
    struct renaming renaming = {"short"};
    size_t count = collector->names->texts.count;
    for (uint32_t line = FIRST_SORTED_LINE; line < count; line++) {
        collector->scratch.len = 0;
        frame_print_short(&collector->scratch, collector->names->texts.items[line]);
        if (has_new_form(collector, line))
            rename_line(collector, &renaming, line, false);
    }
    if (renaming.lines.count)
        array_push(&collector->names->renamings, renaming);
}

static void renumber(struct renaming *renaming, const uint32_t *new_lines, size_t count)
{
    extend_renaming(renaming, count);
    struct renaming renumbered = {renaming->key};
    extend_renaming(&renumbered, count);
    for (size_t line = 0; line < count; line++) {
        struct renamed renamed = renaming->lines.items[line];
        renumbered.lines.items[new_lines[line]] =
            (struct renamed){new_lines[renamed.to], renamed.joins_caller};
    }
    array_deinit(&renaming->lines);
    *renaming = renumbered;
}

static void sort_lines(struct embedded_names *names)
{
    size_t count = names->texts.count;
    uint32_t *order =
        names_sorted(names->texts.items + FIRST_SORTED_LINE, count - FIRST_SORTED_LINE);
    uint32_t *new_lines = memory_new(count, sizeof *new_lines);
    struct embedded_names sorted = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t line =
            i < FIRST_SORTED_LINE ? i : FIRST_SORTED_LINE + order[i - FIRST_SORTED_LINE];
        name_id id = names->ids.items[line];
        new_lines[line] = add_line(&sorted, names->texts.items[line], id);
        if (id != NO_NAME)
            names->line_of[id] = i;
    }
    array_for_each(renaming, &names->renamings)
        renumber(renaming, new_lines, count);

    array_deinit(&names->texts);
    array_deinit(&names->ids);
    names->texts = sorted.texts;
    names->ids = sorted.ids;
    free(new_lines);
    free(order);
}

static void collect(struct embedded_names *names, const bool *is_shown)
{
    size_t count = names_count(&names->tree->names);
    names->line_of = memory_new(count, sizeof *names->line_of);
    add_line(names, STR("all"), NO_NAME);
    add_line(names, STR("[omitted]"), NO_NAME);
    for (name_id id = 0; id < count; id++) {
        if (is_shown[id])
            need_name(names, id);
    }

    struct collector collector = {names};
    add_groupings(&collector);
    add_shortening(&collector);
    need_text(&collector, STR(HIDDEN_FRAME));
    array_deinit(&collector.derived_lines);
    array_deinit(&collector.lines_with_parts);
    buffer_deinit(&collector.scratch);
    sort_lines(names);
}

void embedded_names_init(struct embedded_names *names, const struct tree *tree,
                         const bool *is_shown)
{
    *names = (struct embedded_names){.tree = tree};
    collect(names, is_shown);
}

/* A node is a frame if there is weight in or under it. */
static void *collect_all(void *argument)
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
    return NULL;
}

void embedded_names_start(struct embedded_names *names, const struct tree *tree)
{
    *names = (struct embedded_names){.tree = tree};
    async_start(&names->call, collect_all, names);
}

bool embedded_names_finish(struct embedded_names *names)
{
    async_finish(&names->call);
    return names->tree;
}

void embedded_names_deinit(struct embedded_names *names)
{
    embedded_names_finish(names);
    array_for_each(renaming, &names->renamings)
        array_deinit(&renaming->lines);
    array_deinit(&names->renamings);
    array_deinit(&names->texts);
    array_deinit(&names->ids);
    names_deinit(&names->derived);
    free(names->line_of);
}
