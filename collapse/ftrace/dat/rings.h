/* The records of all ring buffers, in the order of time. One chunk of each ring is in memory. */
#pragma once

#include <event-parse.h>

#include "collapse/ftrace/dat/layout.h"
#include "collapse/ftrace/event.h"
#include "common/base/buffer.h"

struct dat_ring {
    ring_id id;
    const struct dat_extent *extent;

    /*
     * Its next record, whose `data` is NULL at the end. The chunk is padded, so 8 bytes may be
     * loaded from any offset in `data`. `missed_events` is -1 for an unknown number.
     */
    struct tep_record record;
    bool follows_damage;

    uint64_t offset; /* of its next chunk in the file */
    uint64_t left;   /* chunks if they are compressed, or else bytes */
    struct buffer chunk;
    size_t page_end; /* of the current page, in the chunk */
    struct kbuffer *page;
};

struct dat_rings {
    struct dat_layout *layout;
    ARRAY(struct dat_ring *) heap; /* those that have a record, with the earliest on top */
    struct buffer packed;
    struct ZSTD_DCtx_s *zstd;
};

/* Pages that are cut or damaged are skipped, and recorded in the layout's `is_damaged`. */
void dat_rings_init(struct dat_rings *rings, struct dat_layout *layout, struct tep_handle *tep);

/* The ring whose record comes next, or NULL. Only that ring may advance until the next call. */
struct dat_ring *dat_rings_earliest(struct dat_rings *rings);

/* Moves on to the ring's next record. The data of the last one is then gone. */
void dat_rings_advance(struct dat_rings *rings, struct dat_ring *ring);
