/*
 * One pprof file in memory. Its samples come before the tables that give them a meaning, and there
 * may be tens of millions. So each is unpacked as it is read, and those of one stack are summed.
 */
#pragma once

#include <profile.pb-c.h>

#include "common/base/memo.h"
#include "common/io/source.h"

/* One sample, or the sum of several that have the same stack. */
struct profile_row {
    name_id stack; /* the id of its key in `stacks` */
    uint32_t label_count;
};

struct profile_label {
    int64_t key;
    int64_t number;
};

/* Empty when zeroed. */
struct profile {
    const Pprof__Profile *message; /* all but the samples */
    struct arena arena;

    /* The ids of the message's tables, each interned in the order of its table. */
    struct names mappings;
    struct names locations;
    struct names functions;

    uint64_t sample_count;
    MEMO(size_t) stacks; /* from an array of location ids to the last row that has them */
    ARRAY(struct profile_row) rows;
    size_t values_per_row;
    ARRAY(int64_t) values;              /* of all rows, end to end */
    ARRAY(struct profile_label) labels; /* likewise */

    const char *damage; /* set by a look-up that fails */
};

/*
 * With `keeps_labels`, each sample is a row of its own. False if there is nothing to fold. A limit
 * or the wrong kind of input is reported on the source, and other faults are left in `damage`.
 */
bool profile_read(struct profile *profile, struct source *source, bool keeps_labels);
void profile_deinit(struct profile *profile);

struct str profile_string(struct profile *profile, int64_t index);

/* The index in its table of the item that has this id, or NO_NAME. */
name_id profile_find(struct profile *profile, const struct names *ids, uint64_t id);
