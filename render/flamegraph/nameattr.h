/* The file of --nameattr: on each line a function, then KEY=VALUE fields, all parted by tabs. */
#pragma once

#include "common/base/names.h"
#include "common/io/notes.h"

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

/* Empty when zeroed. Owns all of its text. */
struct nameattr {
    struct names functions;
    ARRAY(struct frame_attributes) attributes; /* by the function's id */
    struct arena arena;
};

void nameattr_deinit(struct nameattr *table);

/* The file's name is for the notes, and must outlive them. */
void nameattr_parse(struct nameattr *table, struct str text, const char *file, struct notes *notes);

/* The attributes for a name with its mark, or else without it. NULL if there are none. */
const struct frame_attributes *nameattr_find(const struct nameattr *table, struct str name);
