#include "render/flamegraph/side_files.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/input/input.h"
#include "common/io/lines.h"
#include "common/io/output.h"
#include "common/profile/frame.h"

#define PALETTE_MAP_FILE "palette.map"

static const struct note_kind unknown_field = {
    "attribute", "ignored",
    "a field is title, href, target, id or class=TEXT, or g_extra or a_extra=NAME=\"TEXT\"..."};

static const struct note_kind unknown_line = {"line", "of the colour map ignored",
                                              "a line is `NAME->rgb(R,G,B)` or `NAME->#rrggbb`"};

static void palette_map_deinit(struct palette_map *map)
{
    names_deinit(&map->known.names);
    array_deinit(&map->known.colors);
    buffer_deinit(&map->not_known);
}

void side_files_deinit(struct side_files *files)
{
    struct nameattr *table = &files->attributes;
    array_for_each(attributes, &table->attributes) {
        array_deinit(&attributes->group);
        array_deinit(&attributes->link);
    }
    array_deinit(&table->attributes);
    names_deinit(&table->functions);
    arena_deinit(&table->arena);
    palette_map_deinit(&files->palette_map);
}

static struct attribute *find_attribute(const attribute_list *list, struct str name)
{
    array_for_each(attribute, list) {
        if (str_equal(attribute->name, name))
            return attribute;
    }
    return NULL;
}

/* XML allows an attribute once, so a later value replaces an earlier one. */
static void set_attribute(attribute_list *list, struct str name, struct str value)
{
    struct attribute *earlier = find_attribute(list, name);
    if (earlier)
        earlier->value = value;
    else
        array_push(list, {name, value});
}

static char take_character(struct str *text)
{
    static const struct {
        const char *entity;
        char character;
    } entities[] = {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (str_eat_prefix(text, str_from(entities[i].entity)))
            return entities[i].character;
    }
    char first = str_first(*text);
    *text = str_skip(*text, 1);
    return first;
}

/* flamegraph.pl copies values into the SVG as they are, so files made for it say "&amp;". */
static struct str unescape(struct arena *arena, struct str value)
{
    char *plain = arena_new(arena, value.len + 1);
    size_t len = 0;
    while (value.len)
        plain[len++] = take_character(&value);
    return (struct str){plain, len};
}

static bool is_name_byte(char c)
{
    return is_word(c) || c == '-' || c == '.';
}

/* Only the xlink prefix is declared, and names that start with "xml" are reserved. */
static bool is_attribute_name(struct str name)
{
    str_eat_prefix(&name, STR("xlink:"));
    return is_letter(str_first(name)) && str_all(name, is_name_byte) &&
           (name.len < 3 || strncasecmp(name.data, "xml", 3) != 0);
}

/* data-line="12" onclick='open()' rel=help */
static bool parse_extra(attribute_list *list, struct arena *arena, struct str text)
{
    while ((text = str_trim_start(text)).len) {
        struct str name = str_trim_end(str_take_until(&text, '='));
        text = str_trim_start(text);
        char end = ' ';
        if (str_first(text) == '"' || str_first(text) == '\'') {
            end = str_first(text);
            text = str_skip(text, 1);
        }
        if (!is_attribute_name(name) || !text.len)
            return false;
        set_attribute(list, name, unescape(arena, str_take_until(&text, end)));
    }
    return true;
}

/* "href=https://example.org/" */
static bool parse_field(struct frame_attributes *frame, struct arena *arena, struct str value)
{
    if (str_find_byte(value, '=') == STR_NOWHERE)
        return false;
    struct str key = str_take_until(&value, '=');
    if (str_equal(key, STR("g_extra")))
        return parse_extra(&frame->group, arena, value);
    if (str_equal(key, STR("a_extra")))
        return parse_extra(&frame->link, arena, value);

    value = unescape(arena, value);
    if (str_equal(key, STR("title")))
        frame->title = value;
    else if (str_equal(key, STR("id")) || str_equal(key, STR("class")))
        set_attribute(&frame->group, key, value);
    else if (str_equal(key, STR("target")))
        set_attribute(&frame->link, key, value);
    else if (str_equal(key, STR("href")))
        set_attribute(&frame->link, STR("xlink:href"), value);
    else
        return false;
    return true;
}

/* Returns how many of the line's fields were not understood. */
static uint64_t parse_attribute_line(struct nameattr *table, struct str line)
{
    name_id function = names_intern(&table->functions, str_take_until(&line, '\t'));
    array_extend(&table->attributes, (size_t)function + 1);
    struct frame_attributes *frame = &table->attributes.items[function];

    uint64_t unknown = !line.len;
    while (line.len) {
        struct str field = str_take_until(&line, '\t');
        unknown += field.len && !parse_field(frame, &table->arena, field);
    }
    frame->has_link = find_attribute(&frame->link, STR("xlink:href")) != NULL;
    /* A link should leave the page that embeds the graph, not load inside it. */
    if (frame->has_link && !find_attribute(&frame->link, STR("target")))
        set_attribute(&frame->link, STR("target"), STR("_top"));
    return unknown;
}

void nameattr_parse(struct nameattr *table, struct str text, const char *file, struct notes *notes)
{
    text = arena_copy(&table->arena, text);
    for (struct location at = {.file = file, .line = 1}; text.len; at.line++) {
        struct str line = lines_take(&text);
        uint64_t unknown = line.len ? parse_attribute_line(table, line) : 0;
        if (unknown)
            notes_count(notes, &unknown_field, unknown, at);
    }
}

const struct frame_attributes *nameattr_find(const struct nameattr *table, struct str name)
{
    if (!table->attributes.count)
        return NULL;
    name_id function = names_find(&table->functions, name);
    if (function == NO_NAME)
        function = names_find(&table->functions, frame_without_last_mark(name));
    return function == NO_NAME ? NULL : &table->attributes.items[function];
}

/* "operator->->rgb(1,2,3)": the name may hold an arrow, but the colour never does. */
static bool parse_color_line(struct palette_map *map, struct str line)
{
    size_t arrow_head = str_find_last_byte(line, '>');
    struct str name = str_head(line, arrow_head);
    color_t color;
    if (arrow_head == STR_NOWHERE || !str_eat_suffix(&name, STR("-")) ||
        !color_parse(str_trim(str_skip(line, arrow_head + 1)), &color))
        return false;

    name_id id = names_intern(&map->known.names, name);
    array_extend(&map->known.colors, (size_t)id + 1);
    map->known.colors.items[id] = color;
    return true;
}

void palette_map_parse(struct palette_map *map, struct str text, struct notes *notes)
{
    for (struct location at = {.file = PALETTE_MAP_FILE, .line = 1}; text.len; at.line++) {
        struct str line = lines_take(&text);
        if (!line.len || parse_color_line(map, line))
            continue;
        notes_count(notes, &unknown_line, 1, at);
        buffer_add(&map->not_known, line);
        buffer_add_byte(&map->not_known, '\n');
    }
}

void palette_map_print(const struct palette_map *map, struct buffer *out)
{
    name_id *sorted = names_sorted(map->known.names.texts.items, names_count(&map->known.names));
    for (size_t i = 0; i < names_count(&map->known.names); i++) {
        buffer_add(out, names_text(&map->known.names, sorted[i]));
        buffer_add(out, STR("->"));
        color_print(out, map->known.colors.items[sorted[i]]);
        buffer_add_byte(out, '\n');
    }
    buffer_add(out, buffer_str(&map->not_known));
    free(sorted);
}

void palette_map_load(struct palette_map *map, struct notes *notes)
{
    if (access(PALETTE_MAP_FILE, F_OK) != 0 && errno == ENOENT)
        return;
    struct buffer text = input_read_whole(PALETTE_MAP_FILE);
    palette_map_parse(map, buffer_str(&text), notes);
    buffer_deinit(&text);
}

void palette_map_save(const struct palette_map *map)
{
    /* The lock is on the folder, since the file is replaced and may not be there yet. */
    int folder = open(".", O_RDONLY | O_CLOEXEC);
    flock(folder, LOCK_EX);

    struct palette_map merged = {0};
    struct notes said_before = {0};
    palette_map_load(&merged, &said_before);
    for (name_id id = 0; id < names_count(&map->known.names); id++)
        color_map_settle(&merged.known, names_text(&map->known.names, id),
                         map->known.colors.items[id]);
    struct buffer text = {0};
    palette_map_print(&merged, &text);
    output_write_whole(PALETTE_MAP_FILE, buffer_str(&text));

    close(folder);
    buffer_deinit(&text);
    notes_deinit(&said_before);
    palette_map_deinit(&merged);
}
