#include "collapse/perf/live/rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collapse/perf/live/events.h"
#include "common/base/cursor.h"
#include "common/io/process.h"
#include "common/io/source.h"

/* The rings are emptied this often, and also whenever an eighth of one has filled. */
#define TICK_MS 10
#define WAKEUPS_PER_RING 8
#define SLICE_NS 300000

/* Past either limit the rings are left to overflow, and the kernel counts what is lost. */
#define MAX_BATCHES 2048
#define MAX_BACKLOG ((size_t)96 << 20)

/* "0-3,8-11" */
static void list_cpus(struct rings *rings)
{
    struct buffer text = {0};
    if (!procfs_append("/sys/devices/system/cpu/online", &text))
        buffer_printf(&text, "0-%ld\n", sysconf(_SC_NPROCESSORS_CONF) - 1);
    for (struct str rest = buffer_str(&text); rest.len; rest = str_skip(rest, 1)) {
        uint64_t first = 0;
        str_to_u64(str_take_while(&rest, is_digit), &first);
        uint64_t last = first;
        if (str_eat_prefix(&rest, STR("-")))
            str_to_u64(str_take_while(&rest, is_digit), &last);
        for (uint64_t cpu = first; cpu <= last; cpu++)
            array_push(&rings->list, {(int)cpu});
    }
    buffer_deinit(&text);
}

/* "monotonic -100 0". A time namespace moves our clock, but not the one that stamps records. */
static uint64_t read_clock_offset(void)
{
    struct buffer text = {0};
    procfs_append("/proc/self/timens_offsets", &text);
    char *rest = strchrnul(buffer_cstr(&text), ' ');
    uint64_t seconds = (uint64_t)strtoll(rest, &rest, 10);
    uint64_t offset = seconds * NS_PER_SECOND + strtoull(rest, NULL, 10);
    buffer_deinit(&text);
    return offset;
}

static size_t mapped_size(const struct rings *rings)
{
    return (size_t)getpagesize() + rings->size;
}

static void unmap_rings(struct rings *rings)
{
    array_for_each(ring, &rings->list) {
        if (ring->control) {
            munmap(ring->control, mapped_size(rings));
            close(ring->fd);
        }
        ring->control = NULL;
    }
}

/* False if the rings are too large for the memory that we may lock. */
static bool map_rings(struct rings *rings)
{
    struct perf_event_attr owner = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof owner,
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = true,
        .exclude_kernel = true,
        .watermark = true,
        .wakeup_watermark = (uint32_t)(rings->size / WAKEUPS_PER_RING),
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
    array_for_each(ring, &rings->list) {
        ring->fd = event_open(&owner, 0, ring->cpu);
        if (ring->fd < 0)
            fail(STATUS_FAILED, "cannot record on CPU %d: %s%s", ring->cpu, strerror(errno),
                 errno == EMFILE ? "; raise ulimit -n" : "");
        void *pages =
            mmap(NULL, mapped_size(rings), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
        if (pages == MAP_FAILED) {
            close(ring->fd);
            unmap_rings(rings);
            return false;
        }
        ring->control = pages;
    }
    return true;
}

/* The limit depends on two settings and on the user's other recordings, so we find it by trying. */
void rings_open(struct rings *rings, size_t size)
{
    *rings = (struct rings){.size = size, .clock_offset = read_clock_offset()};
    list_cpus(rings);
    while (!map_rings(rings)) {
        rings->size /= 2;
        if (rings->size < (size_t)getpagesize())
            fail(STATUS_FAILED, "there is no locked memory left for the kernel's buffers; raise "
                                "ulimit -l, or end your other recordings");
    }
}

/* The bytes at a position in the ring. They are valid until the next call. */
static struct str bytes_at(struct rings *rings, const struct ring *ring, uint64_t position,
                           size_t size)
{
    struct str data = {(const char *)ring->control + getpagesize(), rings->size};
    struct str bytes = str_head(str_skip(data, position & (rings->size - 1)), size);
    if (bytes.len == size)
        return bytes;
    buffer_set(&rings->wrapped, bytes);
    buffer_add(&rings->wrapped, str_head(data, size - bytes.len));
    return buffer_str(&rings->wrapped);
}

/* A sample begins with "counter, address, task". Others end in "task, time, CPU, counter". */
static void find_origin(const struct raw_record *raw, struct ring_record *entry)
{
    bool is_sample = raw->type == PERF_RECORD_SAMPLE;
    size_t count = word_count(raw->body);
    struct cursor task = {str_skip(raw->body, (is_sample ? 2 : count - 4) * WORD_SIZE)};
    cursor_u32(&task);
    entry->writer = cursor_u32(&task);
    entry->counter = word_at(raw->body, is_sample ? 0 : count - 1);
}

static void add_record(struct rings *rings, const struct ring *ring, struct raw_record raw,
                       struct batch *batch)
{
    struct arena *arena = &batch->arena;
    struct ring_record entry = {.order = (uint32_t)batch->records.count};
    if (raw.type != PERF_RECORD_SAMPLE)
        raw.body = arena_copy(arena, raw.body);
    if (!record_decode(rings->metadata, &raw, &entry.record))
        return;
    if (raw.type == PERF_RECORD_SAMPLE) {
        struct sample_record *sample = &entry.record.sample;
        sample->chain = arena_copy(arena, sample->chain);
        sample->raw = arena_copy(arena, sample->raw);
        sample->user.registers = arena_copy(arena, sample->user.registers);
        sample->user.stack = arena_copy(arena, sample->user.stack);
    }
    if (entry.record.kind == MAPPING_RECORD)
        entry.record.mapping.time += rings->clock_offset;
    entry.record.time += rings->clock_offset;
    if (entry.record.time < rings->previous_end) /* it was still being written then */
        entry.record.time = rings->previous_end;
    entry.record.buffer = (uint32_t)ring->cpu + 1;
    find_origin(&raw, &entry);
    array_push(&batch->records, entry);
}

/*
 * Takes the records up to the batch's end, and leaves later ones in the ring. The end is read off
 * the clock before any ring is, so whatever has caused a record in the batch (a fork, a mapping, a
 * switch on another CPU) was written by then, and is in this batch or an earlier one.
 */
static void empty_ring(struct rings *rings, const struct ring *ring, struct batch *batch)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->control->data_tail; tail < head;) {
        struct perf_event_header header;
        memcpy(&header, bytes_at(rings, ring, tail, sizeof header).data, sizeof header);
        struct raw_record raw = {
            header.type, header.misc,
            bytes_at(rings, ring, tail + sizeof header, header.size - sizeof header)};
        if (record_peek_time(rings->metadata, &raw) + rings->clock_offset > (uint64_t)batch->end)
            return;
        if (record_type_matters(raw.type))
            add_record(rings, ring, raw, batch);
        batch->throttles += raw.type == PERF_RECORD_THROTTLE;
        tail += header.size;
        __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
    }
}

static int compare_records(const void *first, const void *second)
{
    const struct ring_record *a = first;
    const struct ring_record *b = second;
    if (a->record.time != b->record.time)
        return a->record.time < b->record.time ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static size_t size_of(const struct batch *batch)
{
    return batch->arena.used + batch->records.capacity * sizeof *batch->records.items;
}

static enum queue_fill fill_batch(void *context, void *slot)
{
    struct rings *rings = context;
    struct batch *batch = slot;
    if (rings->has_ended)
        return QUEUE_ENDED;
    if (!rings->previous_end)
        thread_ask_for_short_slices(SLICE_NS);
    while (rings->backlog > MAX_BACKLOG)
        poll(NULL, 0, 1);
    if (!rings->is_ending)
        poll(rings->polled.items, rings->polled.count, TICK_MS);

    rings->has_ended = rings->is_ending;
    batch->end = nanoseconds_now(CLOCK_MONOTONIC);
    array_for_each(ring, &rings->list)
        empty_ring(rings, ring, batch);
    array_sort(&batch->records, compare_records);
    rings->previous_end = (uint64_t)batch->end;
    rings->backlog += size_of(batch);
    return QUEUE_FILLED;
}

void rings_start(struct rings *rings, const struct metadata *metadata)
{
    rings->metadata = metadata;
    array_for_each(ring, &rings->list)
        array_push(&rings->polled, {ring->fd, POLLIN});
    rings->batches = memory_new(MAX_BATCHES, sizeof *rings->batches);
    rings->queue =
        queue_create(fill_batch, rings, rings->batches, MAX_BATCHES, sizeof *rings->batches);
    queue_start_thread(rings->queue);
}

const struct batch *rings_next(struct rings *rings)
{
    struct batch *done = rings->taken;
    if (done) {
        rings->backlog -= size_of(done);
        array_deinit(&done->records);
        arena_deinit(&done->arena);
        *done = (struct batch){0};
    }
    rings->taken = queue_next(rings->queue);
    return rings->taken;
}

void rings_close(struct rings *rings)
{
    if (rings->queue)
        queue_destroy(rings->queue);
    unmap_rings(rings);
    free(rings->batches);
    array_deinit(&rings->polled);
    array_deinit(&rings->list);
    buffer_deinit(&rings->wrapped);
}
