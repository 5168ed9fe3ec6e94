/*
 * The files data.0, data.1 and so on, in which `perf record --threads` keeps each CPU's records.
 * They have no header and no rounds, but each is nearly in the order of time.
 */
#pragma once

#include "collapse/perf/file/stream.h"

struct directory_part {
    struct source source;
    struct stream stream;
    struct stored_record head; /* its next record */
    bool has_head;
    uint64_t time; /* of the head */
};

/* Empty when zeroed. */
struct directory {
    struct source *source; /* of the header; what is wrong with a part is reported on it */
    const struct metadata *metadata;
    struct names paths;
    struct directory_part *parts;
    struct directory_part *taken; /* whose head was handed out last */
};

/* `source` is named by the folder, or by the file `data` in it. */
void directory_open(struct directory *directory, struct source *source,
                    const struct metadata *metadata, struct blocks *blocks);
void directory_close(struct directory *directory);

/* The oldest of the parts' next records, valid until the next call. */
bool directory_next(struct directory *directory, struct stored_record *record);
