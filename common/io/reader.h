/*
 * Reads a source as large blocks of whole lines, with colour escapes and stray NULs removed.
 * The caller owns each block, so that it can hand blocks to other threads.
 */
#pragma once

#include "common/io/source.h"

/* Large enough to make system calls rare, and small enough to be parsed from the L2 cache. */
#define READER_BLOCK_SIZE ((size_t)256 << 10)

struct block {
    struct buffer bytes;
    uint64_t first_line;
    bool is_whole; /* it ends at a cut, or at the end of the input */
};

static inline struct str block_text(const struct block *block)
{
    return buffer_str(&block->bytes);
}

/*
 * A cut is a place between two records, after which another thread may take over. Returns the
 * offset of the last cut in the lines, or 0 if there is none.
 */
typedef size_t cut_finder(struct str lines);

struct reader {
    struct source *source;
    struct buffer carry; /* text that has been read, and will start the next block */
    bool has_ended;
};

void reader_deinit(struct reader *reader);

/* Refills the block, whose bytes the caller frees. `find_cut` may be NULL. False at the end. */
bool reader_next(struct reader *reader, struct block *block, cut_finder *find_cut);
