/* palette.map, which keeps a name's colour from one graph to the next: "NAME->rgb(1,2,3)". */
#pragma once

#include "common/io/notes.h"
#include "common/view/color.h"

#define PALETTE_MAP_FILE "palette.map"

/* Empty when zeroed. */
struct palette_map {
    struct color_map known;
    struct buffer not_known; /* lines that were not understood, to be written back */
};

void palette_map_deinit(struct palette_map *map);

void palette_map_parse(struct palette_map *map, struct str text, struct notes *notes);

/* Adds the file's text, in byte order of the names. */
void palette_map_print(const struct palette_map *map, struct buffer *out);

/* Reads the file, if it is there. Exits if it cannot. */
void palette_map_load(struct palette_map *map, struct notes *notes);

/* Reads the file again, since other runs may have added to it, and writes it with the new names. */
void palette_map_save(const struct palette_map *map);
