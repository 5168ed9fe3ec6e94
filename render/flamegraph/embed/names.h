/*
 * The viewer's table of names. It has an entry for the name of each embedded frame, and for every
 * other name that the viewer can give that frame. With the frames "m" and "g [xfs]" it is:
 *
 *     0 all   1 [omitted]   2 [hidden]   3 [xfs]   4 g   5 g [xfs]   6 m
 *
 * The renaming "function" takes entry 5 to 4, and "module" takes it to 3. So the viewer groups and
 * shortens names as folded-filter does, without knowing the grammar of a frame.
 */
#pragma once

#include "common/base/future.h"
#include "common/profile/frame.h"
#include "common/profile/tree.h"

#define ROOT_ENTRY 0
#define OMITTED_ENTRY 1
#define FIRST_SORTED_ENTRY 2 /* the entries from here on are in byte order */

/* What a name becomes under a renaming. */
struct renamed {
    uint32_t to;       /* an entry */
    bool joins_caller; /* the frame merges with its caller if both get the same name */
};

struct renaming {
    const char *key; /* one of frame_part_names, or "short" */
    ARRAY(struct renamed) entries;
};

struct embedded_names {
    ARRAY(struct str) texts;          /* by entry */
    name_list ids;                    /* by entry; NO_NAME for a text that the tree does not have */
    uint32_t *entry_of;               /* by name_id; 0 for a name that has no entry */
    ARRAY(struct renaming) renamings; /* only those that are worth offering */
    struct names derived;             /* owns the texts that the tree does not have */
    const struct tree *tree;
    struct future future;
};

/* Makes the table for the names that `is_shown` flags, by name_id. */
void embedded_names_init(struct embedded_names *names, const struct tree *tree,
                         const bool *is_shown);

/* Starts to make the table for all of a tree's frames. Wait for `future` before you read it. */
void embedded_names_start(struct embedded_names *names, const struct tree *tree);

void embedded_names_deinit(struct embedded_names *names);
