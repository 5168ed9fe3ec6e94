/* What the viewer can group or shorten each name to. It is worked out while the graph is laid out.
 */
#pragma once

#include "common/base/async.h"
#include "common/profile/frame.h"

struct renamed {
    uint32_t to;
    bool joins_caller; /* a caller that gets the same name is the same frame */
    bool is_telling;   /* a reason to offer the renaming */
};

struct renaming {
    const char *key;             /* a part's name, or "short" */
    bool follows_grouping;       /* it also applies to what the others make of a name */
    ARRAY(struct renamed) names; /* by id; the names past its end stay */
};

/* The tree's names keep their ids, and the names that are derived from them follow. */
struct renamings {
    ARRAY(struct renaming) list; /* only those that tell something of some name */
    ARRAY(struct str) texts;     /* by id */
    uint32_t *sorted;            /* all ids, in byte order of their texts */
    uint32_t hidden;             /* the id of HIDDEN_FRAME */

    const struct names *own;
    struct names derived;
    struct async_call call;
};

/* Sets to work on another thread. No field may be read before renamings_finish(). */
void renamings_start(struct renamings *renamings, const struct names *names);
void renamings_finish(struct renamings *renamings);
void renamings_deinit(struct renamings *renamings);

static inline struct renamed renaming_of(const struct renaming *renaming, uint32_t id)
{
    return id < renaming->names.count ? renaming->names.items[id] : (struct renamed){id};
}
