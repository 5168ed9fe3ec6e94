#include "collapse/ftrace/dat/layout.h"

#define MAGIC STR("\027\010Dtracing")
#define MAX_TEXT 256
#define MIN_PAGE_SIZE 256
#define MAX_CPUS 65536
#define SECTION_IS_COMPRESSED 1

#define LATENCY_REFUSAL                                                                            \
    "this trace.dat holds a latency tracer's text; print it with trace-cmd report"

enum option_id {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_BUFFER = 3,
    OPTION_TRACE_CLOCK = 4,
    OPTION_OFFSET = 7,
    OPTION_TSC_TO_NS = 14,
    OPTION_BUFFER_TEXT = 22,
};

uint64_t dat_take_number(struct dat_layout *layout, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    if (fread(bytes, 1, size, layout->file) != size) {
        layout->is_damaged = true;
        return 0;
    }
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[layout->is_big_endian ? i : size - 1 - i];
    return number;
}

void dat_seek(struct dat_layout *layout, uint64_t offset)
{
    if (fseeko(layout->file, (off_t)offset, SEEK_SET))
        layout->is_damaged = true;
}

static uint64_t tell(const struct dat_layout *layout)
{
    return (uint64_t)ftello(layout->file);
}

/* Takes the bytes up to a NUL, or as many as the limit allows. */
static struct str take_text(struct dat_layout *layout, uint64_t limit)
{
    char text[MAX_TEXT];
    size_t len = 0;
    while (len < limit && len < sizeof text && (text[len] = (char)dat_take_number(layout, 1)))
        len++;
    return names_text(&layout->texts, names_intern(&layout->texts, (struct str){text, len}));
}

/* `clock` is a name, or the list in tracefs's trace_clock: "local [global] counter". */
static bool counts_ns(struct str clock)
{
    clock = str_skip(clock, str_find_byte(clock, '[') + 1);
    clock = str_take_until(&clock, ']');
    return !str_equal(clock, STR("counter")) && !str_equal(clock, STR("uptime")) &&
           !str_equal(clock, STR("x86-tsc")) && !str_equal(clock, STR("ppc-tb"));
}

/* Takes the offset and the size of a CPU's pages. */
static void take_extent(struct dat_layout *layout, struct dat_extent extent)
{
    extent.offset = dat_take_number(layout, 8);
    extent.size = dat_take_number(layout, 8);
    layout->is_damaged |= extent.page_size < MIN_PAGE_SIZE || extent.page_size > MAX_CHUNK_SIZE ||
                          extent.cpu >= MAX_CPUS;
    if (extent.size && !layout->is_damaged)
        array_push(&layout->extents, extent);
}

/* The options on time are the same in both versions. Any other is ignored here. */
static void take_time_option(struct dat_layout *layout, uint64_t id, uint64_t size)
{
    if (id == OPTION_DATE || id == OPTION_OFFSET) {
        uint64_t offset = (uint64_t)strtoll(take_text(layout, size).data, NULL, 0);
        layout->time_offset += id == OPTION_DATE ? offset * 1000 : offset;
    } else if (id == OPTION_TSC_TO_NS) {
        layout->tsc_multiplier = (uint32_t)dat_take_number(layout, 4);
        layout->tsc_shift = (uint32_t)dat_take_number(layout, 4) % 64;
    }
}

/* Skips pieces that each start with their size, which is a number of this width. */
static void skip_pieces(struct dat_layout *layout, uint64_t count, size_t width)
{
    for (; count && !layout->is_damaged; count--) {
        uint64_t size = dat_take_number(layout, width);
        layout->is_damaged |= size > INT32_MAX;
        dat_seek(layout, tell(layout) + size);
    }
}

/* In version 6 nothing points past the descriptions, which are libtracecmd's to read. */
static void skip_descriptions(struct dat_layout *layout)
{
    for (int header = 0; header < 2; header++) { /* of a page, and of an event */
        take_text(layout, MAX_TEXT);
        skip_pieces(layout, 1, 8);
    }
    skip_pieces(layout, dat_take_number(layout, 4), 8); /* ftrace's own events */
    for (uint64_t systems = dat_take_number(layout, 4); systems && !layout->is_damaged; systems--) {
        take_text(layout, MAX_TEXT);
        skip_pieces(layout, dat_take_number(layout, 4), 8);
    }
    skip_pieces(layout, 2, 4); /* kallsyms and printk's formats */
    skip_pieces(layout, 1, 8); /* the tasks' names */
}

/* Takes an instance of version 6: a title, a table of all CPUs, and perhaps the clock. */
static void take_flyrecord(struct dat_layout *layout, struct dat_extent extent, uint64_t cpus,
                           bool has_clock)
{
    struct str title = take_text(layout, MAX_TEXT);
    if (str_starts_with(title, STR("latency")))
        layout->refusal = LATENCY_REFUSAL;
    layout->is_damaged |= !str_equal(title, STR("flyrecord"));
    size_t first = layout->extents.count;
    for (; extent.cpu < cpus && !layout->is_damaged; extent.cpu++)
        take_extent(layout, extent);
    bool is_time = !has_clock || counts_ns(take_text(layout, dat_take_number(layout, 8)));
    for (size_t i = first; i < layout->extents.count; i++)
        layout->extents.items[i].counts_ns = is_time;
}

static void read_version_6(struct dat_layout *layout, uint64_t page_size)
{
    skip_descriptions(layout);
    uint64_t cpus = dat_take_number(layout, 4);
    struct dat_extent top = {names_intern(&layout->texts, STR("")), .page_size = page_size};
    ARRAY(struct dat_extent) instances = {0};
    bool has_clock = false;

    uint64_t start = tell(layout);
    bool has_options = str_starts_with(take_text(layout, MAX_TEXT), STR("options"));
    if (!has_options)
        dat_seek(layout, start);
    for (uint64_t id; has_options && (id = dat_take_number(layout, 2)) != OPTION_DONE;) {
        uint64_t size = dat_take_number(layout, 4);
        uint64_t end = tell(layout) + size;
        has_clock |= id == OPTION_TRACE_CLOCK;
        take_time_option(layout, id, size);
        if (id == OPTION_BUFFER) {
            uint64_t offset = dat_take_number(layout, 8);
            name_id name = names_intern(&layout->texts, take_text(layout, MAX_TEXT));
            array_push(&instances, {name, .offset = offset, .page_size = page_size});
        }
        dat_seek(layout, end);
    }

    take_flyrecord(layout, top, cpus, has_clock);
    array_for_each(instance, &instances) {
        dat_seek(layout, instance->offset);
        take_flyrecord(layout, *instance, cpus, has_clock);
    }
    array_deinit(&instances);
}

/* Goes to the contents of a section of version 7, and tells whether they are compressed. */
static bool enter_section(struct dat_layout *layout, uint64_t offset, enum option_id id)
{
    dat_seek(layout, offset);
    bool has_id = dat_take_number(layout, 2) == id;
    layout->is_damaged |= !has_id;
    uint64_t flags = dat_take_number(layout, 2);
    dat_take_number(layout, 4); /* its description */
    dat_take_number(layout, 8); /* its size */
    return flags & SECTION_IS_COMPRESSED;
}

/* Takes the option that describes an instance of version 7. */
static void take_buffer(struct dat_layout *layout)
{
    uint64_t section = dat_take_number(layout, 8);
    uint64_t rest = tell(layout);
    struct dat_extent extent = {.is_compressed = enter_section(layout, section, OPTION_BUFFER)};
    dat_seek(layout, rest);

    extent.instance = names_intern(&layout->texts, take_text(layout, MAX_TEXT));
    extent.counts_ns = counts_ns(take_text(layout, MAX_TEXT));
    extent.page_size = dat_take_number(layout, 4);
    for (uint64_t cpus = dat_take_number(layout, 4); cpus && !layout->is_damaged; cpus--) {
        extent.cpu = (uint32_t)dat_take_number(layout, 4);
        take_extent(layout, extent);
    }
}

/* The options lie in a chain of sections. The last option of each points to the next. */
static void read_version_7(struct dat_layout *layout)
{
    struct str compression = take_text(layout, MAX_TEXT);
    take_text(layout, MAX_TEXT); /* its version */
    if (!layout->is_damaged && !str_equal(compression, STR("zstd")) &&
        !str_equal(compression, STR("none")))
        layout->refusal = "this trace.dat is not compressed with zstd; unpack it with "
                          "trace-cmd convert --compression none";
    bool has_buffer = false;
    enter_section(layout, dat_take_number(layout, 8), OPTION_DONE);
    while (!layout->is_damaged) {
        uint64_t id = dat_take_number(layout, 2);
        uint64_t size = dat_take_number(layout, 4);
        uint64_t end = tell(layout) + size;
        if (id == OPTION_DONE) {
            uint64_t next = dat_take_number(layout, 8);
            if (next < end) {
                layout->is_damaged |= next || !has_buffer;
                return;
            }
            enter_section(layout, next, OPTION_DONE);
            continue;
        }
        has_buffer |= id == OPTION_BUFFER;
        if (id == OPTION_BUFFER)
            take_buffer(layout);
        else if (id == OPTION_BUFFER_TEXT)
            layout->refusal = LATENCY_REFUSAL;
        take_time_option(layout, id, size);
        dat_seek(layout, end);
    }
}

/* Whether another trace.dat starts somewhere after the last page, as `cat` would leave it. */
static bool is_joined(struct dat_layout *layout)
{
    uint64_t end = tell(layout);
    array_for_each(extent, &layout->extents) {
        if (extent->offset + extent->size > end)
            end = extent->offset + extent->size;
    }
    dat_seek(layout, end);
    size_t matched = 0;
    for (int byte; matched < MAGIC.len && (byte = getc(layout->file)) != EOF;)
        matched = byte == MAGIC.data[matched] ? matched + 1 : byte == MAGIC.data[0];
    return matched == MAGIC.len;
}

void dat_layout_read(struct dat_layout *layout, FILE *file)
{
    *layout = (struct dat_layout){.file = file};
    dat_seek(layout, MAGIC.len);
    struct str version = take_text(layout, MAX_TEXT);
    layout->is_big_endian = dat_take_number(layout, 1);
    dat_take_number(layout, 1); /* the size of trace-cmd's long, which may not be the kernel's */
    uint64_t page_size = dat_take_number(layout, 4);
    if (str_equal(version, STR("6")))
        read_version_6(layout, page_size);
    else if (str_equal(version, STR("7")))
        read_version_7(layout);
    else if (!layout->is_damaged)
        layout->refusal = "this trace.dat is not of version 6 or 7; try trace-cmd report";
    if (!layout->refusal && !layout->is_damaged && is_joined(layout))
        layout->refusal = "several trace.dat files are joined here; give each file by itself";
}
