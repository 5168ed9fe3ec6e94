/*
 * Where a trace.dat keeps the pages of each ring buffer, and which clock stamped them. libtracecmd
 * tells neither. It offers only records, and holds on to every page that it has read for them.
 * trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) describe the file.
 */
#pragma once

#include <stdio.h>

#include "common/base/names.h"

/* The limit for a page, and for a chunk of compressed pages. */
#define MAX_CHUNK_SIZE ((size_t)64 << 20)

/* The pages of one CPU in one instance. */
struct dat_extent {
    name_id instance; /* among the layout's texts; the top buffer's is empty */
    uint32_t cpu;
    uint64_t offset;
    uint64_t size;
    uint64_t page_size;
    bool is_compressed; /* with zstd, in chunks */
    bool counts_ns;     /* or else ticks of no known length */
};

struct dat_layout {
    FILE *file;
    bool is_big_endian;
    ARRAY(struct dat_extent) extents;
    struct names texts;

    /* A stamp becomes (stamp * tsc_multiplier >> tsc_shift) + time_offset. */
    uint32_t tsc_multiplier; /* 0 without record --tsc2nsec */
    uint32_t tsc_shift;
    uint64_t time_offset;

    const char *refusal; /* why the file cannot be read although it is not damaged, or NULL */
    bool is_damaged;     /* the extents are those that could be found */
};

/* The layout is never freed: it lives as long as the decoder's process. */
void dat_layout_read(struct dat_layout *layout, FILE *file);

/* Reads a number of up to 8 bytes. Past the file's end it returns 0, and sets `is_damaged`. */
uint64_t dat_take_number(struct dat_layout *layout, size_t size);

void dat_seek(struct dat_layout *layout, uint64_t offset);
