/* palette.map, which keeps a name's colour from one graph to the next: "NAME->rgb(1,2,3)". */
#pragma once

#include "common/base/names.h"
#include "common/io/notes.h"
#include "render/flamegraph/paint/color.h"

#define PALETTE_MAP_FILE "palette.map"

/* Empty when zeroed. */
struct palette_map {
    struct names names;
    ARRAY(color_t) colors;   /* by the name's id */
    struct buffer not_known; /* lines that were not understood, to be written back */
};

void palette_map_deinit(struct palette_map *map);

void palette_map_parse(struct palette_map *map, struct str text, struct notes *notes);

/* The colour that the name has in the map. A new name is added with the one that is offered. */
color_t palette_map_settle(struct palette_map *map, struct str name, color_t offered);

/* Adds the file's text, in byte order of the names. */
void palette_map_print(const struct palette_map *map, struct buffer *out);

/* Reads the file, if it is there. Exits if it cannot. */
void palette_map_load(struct palette_map *map, struct notes *notes);

/* Adds the new names to the file as it is by now, since other runs may have added theirs. */
void palette_map_save(const struct palette_map *map);
