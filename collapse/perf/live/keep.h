/*
 * The file of --keep: a perf.data as `perf record -g` writes it, whatever the way of sampling. Each
 * sample has its unwound chain in place of registers and stack, which takes a fraction of the room.
 *
 *     header, records, table of features, features, ids and attributes of the events
 *
 * If the disk fills up, the recording goes on without the file, and keep_finish() reports that.
 */
#pragma once

#include "collapse/perf/records/callchain.h"
#include "common/io/output.h"
#include "common/profile/clock.h"

struct keep {
    struct output output;
    const struct metadata *metadata;
    struct callchain chain;
    uint64_t size; /* of all that has left `output.text` */
    struct interval sample_times;
    int error; /* of the first write that failed */
};

/* With no path, it only adds up the size. Exits if the file cannot be made. */
void keep_init(struct keep *keep, const char *path, const struct metadata *metadata,
               struct machine *machine);

/* Takes a record that the machine has seen. */
void keep_add(struct keep *keep, const struct record *record);

static inline uint64_t keep_size(const struct keep *keep)
{
    return keep->size + keep->output.text.len;
}

/* Completes the file and frees all. Returns 0, or the errno for which the file is not kept. */
int keep_finish(struct keep *keep);
