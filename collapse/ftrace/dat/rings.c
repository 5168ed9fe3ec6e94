#include "collapse/ftrace/dat/rings.h"

#include <kbuffer.h>
#include <zstd.h>

/* How much of an uncompressed ring is read at once, unless a page is larger. */
#define PLAIN_CHUNK_SIZE 65536

/* Every event starts with its type, some flags and a pid. */
#define MIN_RECORD_SIZE 8

static void note_damage(struct dat_rings *rings, struct dat_ring *ring)
{
    rings->layout->is_damaged = ring->follows_damage = true;
}

/* Replaces the contents with the file's next bytes, and tells whether they were all there. */
static bool take_bytes(struct dat_layout *layout, struct buffer *into, size_t size)
{
    into->len = 0;
    into->len = fread(buffer_reserve(into, size), 1, size, layout->file);
    return into->len == size;
}

/* These two return false if the ring's further chunks cannot be found. */
static bool load_compressed(struct dat_rings *rings, struct dat_ring *ring)
{
    uint64_t packed_size = dat_take_number(rings->layout, 4);
    uint64_t size = dat_take_number(rings->layout, 4);
    if (!packed_size || packed_size > MAX_CHUNK_SIZE || size > MAX_CHUNK_SIZE ||
        !take_bytes(rings->layout, &rings->packed, packed_size))
        return false;
    ring->left--;
    struct str packed = buffer_str(&rings->packed);
    char *pages = buffer_reserve(&ring->chunk, size);
    if (ZSTD_decompressDCtx(rings->zstd, pages, size, packed.data, packed.len) == size)
        ring->chunk.len = size;
    else
        note_damage(rings, ring);
    return true;
}

static bool load_plain(struct dat_rings *rings, struct dat_ring *ring)
{
    uint64_t page_size = ring->extent->page_size;
    uint64_t size = (PLAIN_CHUNK_SIZE + page_size - 1) / page_size * page_size;
    size = size < ring->left ? size : ring->left;
    ring->left -= size;
    return take_bytes(rings->layout, &ring->chunk, size);
}

static void load_chunk(struct dat_rings *rings, struct dat_ring *ring)
{
    ring->chunk.len = ring->page_end = 0;
    dat_seek(rings->layout, ring->offset);
    if (ring->extent->is_compressed ? !load_compressed(rings, ring) : !load_plain(rings, ring)) {
        rings->layout->is_damaged = true;
        ring->left = 0;
    }
    memset(buffer_reserve(&ring->chunk, sizeof(uint64_t)), 0, sizeof(uint64_t));
    ring->offset = (uint64_t)ftello(rings->layout->file);
}

/* Loads the ring's next whole page. False if there is none. */
static bool turn_page(struct dat_rings *rings, struct dat_ring *ring)
{
    size_t size = ring->extent->page_size;
    while (ring->chunk.len - ring->page_end < size) {
        if (ring->chunk.len > ring->page_end)
            note_damage(rings, ring);
        if (!ring->left)
            return false;
        load_chunk(rings, ring);
    }
    kbuffer_load_subbuffer(ring->page, ring->chunk.data + ring->page_end);
    ring->page_end += size;
    return true;
}

static uint64_t to_time(const struct dat_layout *layout, uint64_t stamp)
{
    if (layout->tsc_multiplier)
        stamp = (uint64_t)((unsigned __int128)stamp * layout->tsc_multiplier >> layout->tsc_shift);
    return stamp + layout->time_offset;
}

/* Takes the page's current event. False at the page's end, or if the rest is unsound. */
static bool take_record(struct dat_rings *rings, struct dat_ring *ring)
{
    unsigned long long stamp;
    char *data = kbuffer_read_event(ring->page, &stamp);
    if (!data)
        return false;
    int size = kbuffer_event_size(ring->page);
    int end = kbuffer_start_of_data(ring->page) + kbuffer_subbuffer_size(ring->page);
    if (end > (int)ring->extent->page_size || size < MIN_RECORD_SIZE ||
        size > ring->chunk.data + ring->page_end - data) {
        note_damage(rings, ring);
        return false;
    }
    ring->record.data = data;
    ring->record.size = size;
    ring->record.ts = to_time(rings->layout, stamp);
    ring->record.missed_events = kbuffer_missed_events(ring->page);
    return true;
}

static void start_page(struct dat_rings *rings, struct dat_ring *ring)
{
    ring->record.data = NULL;
    while (turn_page(rings, ring) && !take_record(rings, ring))
        continue;
}

void dat_rings_advance(struct dat_rings *rings, struct dat_ring *ring)
{
    ring->follows_damage = false;
    kbuffer_next_event(ring->page, NULL);
    if (!take_record(rings, ring))
        start_page(rings, ring);
}

static bool is_earlier(const struct dat_ring *a, const struct dat_ring *b)
{
    return a->record.ts != b->record.ts ? a->record.ts < b->record.ts : a->id < b->id;
}

static void sift_down(struct dat_rings *rings, size_t at)
{
    struct dat_ring **heap = rings->heap.items;
    for (size_t child; (child = 2 * at + 1) < rings->heap.count; at = child) {
        child += child + 1 < rings->heap.count && is_earlier(heap[child + 1], heap[child]);
        if (is_earlier(heap[at], heap[child]))
            return;
        struct dat_ring *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

struct dat_ring *dat_rings_earliest(struct dat_rings *rings)
{
    if (rings->heap.count && !rings->heap.items[0]->record.data)
        rings->heap.items[0] = rings->heap.items[--rings->heap.count];
    sift_down(rings, 0);
    return rings->heap.count ? rings->heap.items[0] : NULL;
}

void dat_rings_init(struct dat_rings *rings, struct dat_layout *layout, struct tep_handle *tep)
{
    *rings = (struct dat_rings){.layout = layout, .zstd = ZSTD_createDCtx()};
    for (size_t i = 0; i < layout->extents.count; i++) {
        const struct dat_extent *extent = &layout->extents.items[i];
        struct dat_ring *ring = memory_new(1, sizeof *ring);
        *ring = (struct dat_ring){(ring_id)i + 1, extent, .offset = extent->offset,
                                  .left = extent->size};
        ring->page =
            kbuffer_alloc(tep_get_header_page_size(tep) == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
                          layout->is_big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
        if (!ring->page || !rings->zstd)
            out_of_memory();
        if (extent->is_compressed) {
            dat_seek(layout, extent->offset);
            ring->left = dat_take_number(layout, 4);
            ring->offset += 4;
        }
        start_page(rings, ring);
        if (ring->record.data)
            array_push(&rings->heap, ring);
    }
    for (size_t i = rings->heap.count; i-- > 0;)
        sift_down(rings, i);
}
