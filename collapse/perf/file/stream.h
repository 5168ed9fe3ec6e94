/*
 * Cuts a recording's data into records, and unpacks those that `perf record -z` wrote. A stream
 * reads one file, and a directory merges the streams of several.
 */
#pragma once

#include "collapse/perf/file/header.h"

#define BLOCK_SIZE ((size_t)256 << 10)

typedef ARRAY(struct buffer) block_list;

/* The memory into which streams read. A record stays there until it has been folded. */
struct blocks {
    block_list full;  /* records in them may still be in use */
    block_list spare; /* they may be filled again */
};

void block_list_deinit(block_list *list);

/* Appends the blocks of `from`, and leaves that empty. */
void block_list_move(block_list *into, block_list *from);

struct stored_record {
    struct raw_record raw;
    uint64_t offset; /* in the file; if it was packed, of the compressed record that it ended in */
};

/* The latest block, of which the first `taken` bytes are records that have been given out. */
struct inflow {
    struct buffer bytes;
    size_t taken;
};

struct stream {
    struct source *source;
    uint64_t end; /* an offset, or UNTIL_THE_END */
    struct blocks *blocks;

    uint64_t offset;       /* of the last plain record */
    struct buffer payload; /* of the last record of tracing data */
    struct inflow plain;

    struct ZSTD_DCtx_s *zstd;
    struct str packed; /* what zstd has yet to take of the last compressed record */
    bool may_unpack_more;
    struct inflow unpacked;
};

void stream_init(struct stream *stream, struct source *source, uint64_t end, struct blocks *blocks);
void stream_deinit(struct stream *stream);

/*
 * False at the end, or where the rest is unreadable. A record's body follows its header in a
 * block, and is valid until the block is made spare. Tracing data is valid only until the next
 * call.
 */
bool stream_next(struct stream *stream, struct stored_record *record);

struct directory_part {
    struct source source;
    struct stream stream;
    struct stored_record head; /* its next record */
    bool has_head;
    uint64_t time; /* of the head */
};

/*
 * The files data.0, data.1 and so on, in which `perf record --threads` keeps each CPU's records.
 * They have no header and no rounds, but each is nearly in the order of time. Empty when zeroed.
 */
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
