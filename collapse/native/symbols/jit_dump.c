/* Linux describes the format in tools/perf/Documentation/jitdump-specification.txt. */
#include "collapse/native/symbols/jit_dump.h"

#include <dwarf.h>

#include "common/base/cursor.h"
#include "common/base/memo.h"

#define JIT_MAGIC 0x4a695444

#define EH_FRAME_HDR_VERSION 1

/* The times count the processor's cycles. */
#define FLAG_ARCH_TIMESTAMP 1

struct dump_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t machine;
    uint32_t padding;
    uint32_t pid;
    uint64_t time;
    uint64_t flags;
};

struct entry_header {
    uint32_t type;
    uint32_t size; /* with this header */
    uint64_t time;
};

enum entry_type {
    JIT_CODE_LOAD = 0,
    JIT_CODE_MOVE = 1,
    JIT_CODE_UNWINDING_INFO = 4,
};

/* The name follows, and then the code. */
struct code_load {
    uint32_t pid;
    uint32_t tid;
    uint64_t mapped_at;
    uint64_t address;
    uint64_t size;
    uint64_t index;
};

struct code_move {
    uint32_t pid;
    uint32_t tid;
    uint64_t mapped_at;
    uint64_t old_address;
    uint64_t new_address;
    uint64_t size;
    uint64_t index;
};

/* .eh_frame and .eh_frame_hdr follow, in either order. */
struct unwinding_info {
    uint64_t size;
    uint64_t eh_frame_hdr_size;
    uint64_t mapped_size;
};

struct dump_parser {
    struct jit_dump *dump;
    struct symbol_table *table;
    MEMO(uint32_t) symbols;         /* the latest symbol of each code index */
    struct jit_unwind_table unwind; /* for the next code that is loaded */
};

void jit_dump_deinit(struct jit_dump *dump)
{
    array_deinit(&dump->loads);
    address_ranges_deinit(&dump->pieces);
    array_for_each(span, &dump->spans)
        array_deinit(&span->symbols);
    array_deinit(&dump->spans);
}

bool jit_dump_is_path(struct str path)
{
    struct str name = str_basename(path);
    str_eat_suffix(&name, STR(" (deleted)"));
    return str_eat_prefix(&name, STR("jit-")) && str_eat_suffix(&name, STR(".dump")) &&
           is_digit(str_first(name));
}

static void add_code(struct dump_parser *parser, uint64_t index, struct symbol symbol,
                     struct jit_load load)
{
    array_push(&parser->table->symbols, symbol);
    array_push(&parser->dump->loads, load);
    bool is_new;
    *memo_get(&parser->symbols, KEY_OF(index), &is_new) = (uint32_t)parser->table->symbols.count;
}

static void read_load(struct dump_parser *parser, struct cursor *body, uint64_t time)
{
    struct code_load load;
    cursor_copy(body, &load, sizeof load);
    struct str name = cursor_bytes(body, str_find_byte(body->rest, '\0'));
    if (body->has_overrun)
        return;

    /* A table with no address lies after its one function, at the next multiple of 8. */
    struct jit_unwind_table unwind = parser->unwind;
    if (!unwind.address) {
        unwind = (struct jit_unwind_table){unwind.eh_frame, (load.size + 7) / 8 * 8, load.address};
        parser->unwind.eh_frame = STR("");
    }
    add_code(
        parser, load.index,
        (struct symbol){load.address, load.address + load.size, name.data, .may_be_mangled = true},
        (struct jit_load){time, unwind});
}

static void read_move(struct dump_parser *parser, struct cursor *body, uint64_t time)
{
    struct code_move move;
    cursor_copy(body, &move, sizeof move);
    const uint32_t *number = memo_find(&parser->symbols, KEY_OF(move.index));
    if (body->has_overrun || !number)
        return;
    struct symbol symbol = *symbol_at(parser->table, *number);
    struct jit_load load = {time, parser->dump->loads.items[*number - 1].unwind};
    load.unwind.origin += move.new_address - symbol.start;
    symbol.start = move.new_address;
    symbol.end = move.new_address + move.size;
    add_code(parser, move.index, symbol, load);
}

/*
 * V8 and CPython write .eh_frame first, as perf expects. LLVM writes the header first, as the
 * specification says. A header starts with its version, 1, and .eh_frame with an even length.
 * LLVM's header has the absolute address of a table that serves all the functions of an object.
 */
static void read_unwinding_info(struct dump_parser *parser, struct cursor *body)
{
    struct unwinding_info info;
    cursor_copy(body, &info, sizeof info);
    struct cursor header = {0};
    if (str_first(body->rest) == EH_FRAME_HDR_VERSION)
        header.rest = cursor_bytes(body, info.eh_frame_hdr_size);
    parser->unwind =
        (struct jit_unwind_table){cursor_bytes(body, info.size - info.eh_frame_hdr_size)};

    char encoding = str_first(str_skip(cursor_bytes(&header, 4), 1));
    if (encoding == DW_EH_PE_sdata8 || encoding == DW_EH_PE_udata8)
        parser->unwind.address = cursor_u64(&header);
}

/* A JIT that still runs, or was killed, has written only a part of its last entry. */
static void read_entries(struct dump_parser *parser, struct cursor file)
{
    while (file.rest.len && !parser->dump->is_damaged) {
        struct entry_header header;
        cursor_copy(&file, &header, sizeof header);
        if (!file.has_overrun && header.size < sizeof header) {
            parser->dump->is_damaged = header.size; /* zeros are room that was not used */
            return;
        }
        struct cursor body = {cursor_bytes(&file, header.size - sizeof header)};
        if (file.has_overrun) {
            parser->dump->is_unfinished = true;
            return;
        }
        if (header.type == JIT_CODE_LOAD)
            read_load(parser, &body, header.time);
        else if (header.type == JIT_CODE_MOVE)
            read_move(parser, &body, header.time);
        else if (header.type == JIT_CODE_UNWINDING_INFO)
            read_unwinding_info(parser, &body);
        parser->dump->is_damaged = body.has_overrun;
    }
}

static size_t leaf_of(const struct jit_dump *dump, uint64_t address)
{
    return dump->spans.count / 2 + address_ranges_count_up_to(&dump->pieces, address);
}

static bool names_differ(const struct symbol_table *table, uint32_t a, uint32_t b)
{
    return a && b && strcmp(symbol_at(table, a)->name, symbol_at(table, b)->name) != 0;
}

static void add_to_span(struct jit_span *span, const struct symbol_table *table, uint32_t number)
{
    if (span->symbols.count)
        span->has_several_names |= names_differ(table, array_last(&span->symbols), number);
    array_push(&span->symbols, number);
}

static void build_tree(struct jit_dump *dump, const struct symbol_table *table)
{
    struct address_ranges bounds = {0};
    array_for_each(symbol, &table->symbols) {
        array_push(&bounds.ranges, {symbol->start});
        array_push(&bounds.ranges, {symbol->end});
    }
    address_ranges_sort(&bounds);
    array_for_each(bound, &bounds.ranges)
        address_ranges_append(&dump->pieces, bound->start, 0);
    address_ranges_deinit(&bounds);
    address_ranges_index(&dump->pieces);
    array_extend(&dump->spans, 2 * (dump->pieces.ranges.count + 1));

    for (uint32_t number = 1; number <= table->symbols.count; number++) {
        size_t low = leaf_of(dump, symbol_at(table, number)->start);
        size_t high = leaf_of(dump, symbol_at(table, number)->end);
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2)
                add_to_span(&dump->spans.items[low++], table, number);
            if (high % 2)
                add_to_span(&dump->spans.items[--high], table, number);
        }
    }
}

void jit_dump_parse(struct jit_dump *dump, struct str bytes, bool is_clock_monotonic,
                    struct symbol_table *table)
{
    struct dump_header header;
    cursor_copy(&(struct cursor){bytes}, &header, sizeof header);
    dump->is_unfinished = bytes.len < sizeof header;
    if (dump->is_unfinished)
        return;
    dump->is_damaged = header.magic != JIT_MAGIC || header.size < sizeof header;
    dump->has_times = is_clock_monotonic && !(header.flags & FLAG_ARCH_TIMESTAMP);

    struct dump_parser parser = {dump, table};
    read_entries(&parser, (struct cursor){str_skip(bytes, header.size)});
    memo_deinit(&parser.symbols);
    build_tree(dump, table);
}

/* The last of the span's symbols that was loaded by that time, or NO_SYMBOL. */
static uint32_t last_loaded(const struct jit_dump *dump, const struct jit_span *span, uint64_t time)
{
    size_t low = 0;
    for (size_t high = span->symbols.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (dump->loads.items[span->symbols.items[middle] - 1].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? span->symbols.items[low - 1] : NO_SYMBOL;
}

uint32_t jit_dump_find(struct jit_dump *dump, const struct symbol_table *table, uint64_t address,
                       uint64_t time)
{
    bool has_times = dump->has_times && time;
    uint32_t latest = NO_SYMBOL;
    for (size_t i = leaf_of(dump, address); i; i /= 2) {
        const struct jit_span *span = &dump->spans.items[i];
        uint32_t number = last_loaded(dump, span, has_times ? time : UINT64_MAX);
        if (!has_times && (span->has_several_names || names_differ(table, latest, number))) {
            dump->has_met_reuse = true;
            return NO_SYMBOL;
        }
        latest = number > latest ? number : latest;
    }
    dump->has_missed |= !latest;
    return latest;
}
