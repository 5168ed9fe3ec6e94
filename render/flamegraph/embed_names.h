/* The names that the viewer gets: those of its frames, and what it can group or shorten them to. */
#pragma once

#include "common/base/async.h"
#include "common/profile/frame.h"
#include "common/profile/tree.h"

#define ROOT_LINE 0
#define OMITTED_LINE 1
#define FIRST_SORTED_LINE 2

/* What a name becomes under a renaming. */
struct renamed {
    uint32_t to;       /* a line */
    bool joins_caller; /* a caller that gets the same name is the same frame */
};

struct renaming {
    const char *key; /* a part's name, or "short" */
    ARRAY(struct renamed) lines;
};

struct embedded_names {
    ARRAY(struct str) texts; /* by line: the root, omitted frames, then the others in byte order */
    name_list ids;           /* by line; NO_NAME for a text that the tree does not have */
    uint32_t *line_of;       /* by name_id; 0 for a name that is not needed */
    ARRAY(struct renaming) renamings; /* only those that tell something new */
    struct names derived;             /* owns the texts that the tree does not have */

    const struct tree *tree;
    struct async_call call;
};

/* For the names that `is_shown` flags. */
void embedded_names_init(struct embedded_names *names, const struct tree *tree,
                         const bool *is_shown);

/* The same for all of a tree's frames, on another thread. Read no field before the finish. */
void embedded_names_start(struct embedded_names *names, const struct tree *tree);

/* False if there was no start. */
bool embedded_names_finish(struct embedded_names *names);

void embedded_names_deinit(struct embedded_names *names);
