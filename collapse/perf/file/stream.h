/* Cuts a recording's data into records, and unpacks those that `perf record -z` wrote. */
#pragma once

#include "collapse/perf/file/blocks.h"
#include "collapse/perf/file/damage.h"
#include "common/base/names.h"

struct raw_record {
    uint32_t type;
    uint16_t misc;
    struct str body;
    uint64_t offset; /* in the file; or that of the compressed record that held its end */
};

/* The latest block, of which the first `taken` bytes are records that have been given out. */
struct inflow {
    struct buffer bytes;
    size_t taken;
};

/* Set the first three and zero the rest. */
struct stream {
    struct source *source;
    uint64_t end; /* as perfdata_header_read() gave it */
    struct blocks *blocks;

    uint64_t offset; /* of the last plain record */
    struct buffer payload;
    struct inflow plain;

    struct ZSTD_DCtx_s *zstd;
    struct str packed; /* what zstd has yet to take of the last compressed record */
    bool may_unpack_more;
    struct inflow unpacked;
};

void stream_deinit(struct stream *stream);

/*
 * False at the end, or where the rest is unreadable. A record follows its header in a block, and is
 * valid until that is made spare. Tracing data is valid only until the next call.
 */
bool stream_next(struct stream *stream, struct raw_record *record);
