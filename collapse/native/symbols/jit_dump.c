/* Linux describes the format in tools/perf/Documentation/jitdump-specification.txt. */
#include "collapse/native/symbols/jit_dump.h"

#include "common/base/cursor.h"
#include "common/base/names.h"

#define JIT_MAGIC 0x4a695444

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

/* .eh_frame follows, and then .eh_frame_hdr. It is for the next code that is loaded. */
struct unwinding_info {
    uint64_t size;
    uint64_t eh_frame_hdr_size;
    uint64_t mapped_size;
};

struct dump_parser {
    struct jit_dump *dump;
    struct symbol_table *table;
    struct names indexes;
    ARRAY(uint32_t) symbols; /* the latest of each index */
    struct str eh_frame;
};

void jit_dump_deinit(struct jit_dump *dump)
{
    array_deinit(&dump->loads);
    address_ranges_deinit(&dump->starts);
    array_deinit(&dump->reaches);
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
    name_id id = names_intern(&parser->indexes, KEY_OF(index));
    array_extend(&parser->symbols, (size_t)id + 1);
    parser->symbols.items[id] = (uint32_t)parser->table->symbols.count;
}

static void read_load(struct dump_parser *parser, struct cursor *body, uint64_t time)
{
    struct code_load load;
    cursor_copy(body, &load, sizeof load);
    struct str name = cursor_bytes(body, str_find_byte(body->rest, '\0'));
    if (!body->has_overrun)
        add_code(parser, load.index,
                 (struct symbol){load.address, load.address + load.size, name.data,
                                 .may_be_mangled = true},
                 (struct jit_load){time, parser->eh_frame});
    parser->eh_frame = STR("");
}

static void read_move(struct dump_parser *parser, struct cursor *body, uint64_t time)
{
    struct code_move move;
    cursor_copy(body, &move, sizeof move);
    name_id id = names_find(&parser->indexes, KEY_OF(move.index));
    if (body->has_overrun || id >= parser->symbols.count) /* as NO_NAME is */
        return;
    uint32_t number = parser->symbols.items[id];
    struct symbol symbol = *symbol_at(parser->table, number);
    symbol.start = move.new_address;
    symbol.end = move.new_address + move.size;
    add_code(parser, move.index, symbol,
             (struct jit_load){time, parser->dump->loads.items[number - 1].eh_frame});
}

static void read_unwinding_info(struct dump_parser *parser, struct cursor *body)
{
    struct unwinding_info info;
    cursor_copy(body, &info, sizeof info);
    parser->eh_frame = cursor_bytes(body, info.size - info.eh_frame_hdr_size);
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

static void sort_starts(struct jit_dump *dump, const struct symbol_table *table)
{
    dump->starts = symbol_table_starts(table);
    uint64_t reach = 0;
    array_for_each(start, &dump->starts.ranges) {
        uint64_t end = symbol_at(table, start->number)->end;
        reach = end > reach ? end : reach;
        array_push(&dump->reaches, reach);
    }
    address_ranges_index(&dump->starts);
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
    names_deinit(&parser.indexes);
    array_deinit(&parser.symbols);
    sort_starts(dump, table);
}

uint32_t jit_dump_find(struct jit_dump *dump, const struct symbol_table *table, uint64_t address,
                       uint64_t time)
{
    bool has_times = dump->has_times && time;
    uint32_t latest = NO_SYMBOL;
    for (size_t i = address_ranges_count_up_to(&dump->starts, address);
         i-- > 0 && dump->reaches.items[i] > address;) {
        uint32_t number = dump->starts.ranges.items[i].number;
        const struct symbol *symbol = symbol_at(table, number);
        if (symbol->end <= address || (has_times && dump->loads.items[number - 1].time > time))
            continue;
        if (!has_times && latest && strcmp(symbol->name, symbol_at(table, latest)->name) != 0)
            dump->has_guessed = true;
        latest = number > latest ? number : latest;
    }
    dump->has_missed |= !latest;
    return latest;
}
