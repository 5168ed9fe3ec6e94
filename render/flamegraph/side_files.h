/*
 * The two files that flamegraph reads besides its input:
 *
 *   --nameattr   on each line a function, then KEY=VALUE fields, all parted by tabs
 *   palette.map  on each line "NAME->rgb(1,2,3)"; with --cp, it keeps colours from graph to graph
 */
#pragma once

#include "common/io/notes.h"
#include "common/view/palette.h"

/* The name is a legal one for XML. The value is plain text, not yet escaped. */
struct attribute {
    struct str name;
    struct str value;
};

typedef ARRAY(struct attribute) attribute_list;

struct frame_attributes {
    struct str title;     /* replaces the tooltip, unless its data is NULL */
    attribute_list group; /* of the frame's <g> */
    attribute_list link;  /* of an <a> around it */
    bool has_link;
};

struct nameattr {
    struct names functions;
    ARRAY(struct frame_attributes) attributes; /* by the function's id */
    struct arena arena;
};

struct palette_map {
    struct color_map known;
    struct buffer not_known; /* lines that were not understood, to be written back */
};

/* Empty when zeroed. Owns all of its text. */
struct side_files {
    struct nameattr attributes;
    struct palette_map palette_map; /* gains the colours of new names */
};

void side_files_deinit(struct side_files *files);

/* The file's name is for the notes, and must outlive them. */
void nameattr_parse(struct nameattr *table, struct str text, const char *file, struct notes *notes);

/* The attributes for a name with its mark, or else without it. NULL if there are none. */
const struct frame_attributes *nameattr_find(const struct nameattr *table, struct str name);

void palette_map_parse(struct palette_map *map, struct str text, struct notes *notes);

/* Adds the file's text, in byte order of the names. */
void palette_map_print(const struct palette_map *map, struct buffer *out);

/* Reads ./palette.map, if it is there. Exits if it cannot. */
void palette_map_load(struct palette_map *map, struct notes *notes);

/* Writes ./palette.map with the new names, and keeps what other runs have added since the load. */
void palette_map_save(const struct palette_map *map);
