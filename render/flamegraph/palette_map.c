#include "render/flamegraph/palette_map.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/input/input.h"
#include "common/io/lines.h"
#include "common/io/output.h"

static const struct note_kind unknown_line = {"line", "of the colour map ignored",
                                              "a line is `NAME->rgb(R,G,B)` or `NAME->#rrggbb`"};

void palette_map_deinit(struct palette_map *map)
{
    names_deinit(&map->known.names);
    array_deinit(&map->known.colors);
    buffer_deinit(&map->not_known);
}

/* "operator->->rgb(1,2,3)": the name may hold an arrow, but the colour never does. */
static bool parse_line(struct palette_map *map, struct str line)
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
        if (!line.len || parse_line(map, line))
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
