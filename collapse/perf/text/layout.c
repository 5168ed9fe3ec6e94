#include "collapse/perf/text/layout.h"

#define NO_ADDRESS UINT64_MAX

void code_layout_deinit(struct code_layout *layout)
{
    array_deinit(&layout->segments);
    names_deinit(&layout->symbols);
    array_deinit(&layout->addresses);
    names_deinit(&layout->starts);
}

static bool take_hex(struct str *line, uint64_t *number)
{
    struct str word = str_take_word(line);
    str_eat_prefix(&word, STR("0x"));
    return str_hex_to_u64(word, number);
}

/* "LOAD 0x000610 0x0000000000001610 0x0000000000001610 0x000170 0x000170 R E 0x1000" */
void code_layout_read_segments(struct code_layout *layout, struct tool *readelf)
{
    for (struct str line; tool_read_line(readelf, &line);) {
        struct code_segment segment;
        uint64_t physical;
        if (str_equal(str_take_word(&line), STR("LOAD")) && take_hex(&line, &segment.offset) &&
            take_hex(&line, &segment.address) && take_hex(&line, &physical) &&
            take_hex(&line, &segment.size) && str_contains(line, STR("E ")))
            array_push(&layout->segments, segment);
    }
}

/* "0000000000401136 T scan". Static functions may share a name, which then says nothing. */
void code_layout_read_symbols(struct code_layout *layout, struct tool *nm)
{
    for (struct str line; tool_read_line(nm, &line);) {
        uint64_t address;
        if (!take_hex(&line, &address))
            continue;
        names_intern(&layout->starts, KEY_OF(address));
        name_id id = names_intern(&layout->symbols, str_take_last_word(&line));
        if (id == layout->addresses.count)
            array_push(&layout->addresses, address);
        else if (layout->addresses.items[id] != address)
            layout->addresses.items[id] = NO_ADDRESS;
    }
}

static bool starts_symbol(const struct code_layout *layout, uint64_t address)
{
    return names_find(&layout->starts, KEY_OF(address)) != NO_NAME;
}

/* A file offset, unless it makes sense only as an address, as in a program that is no PIE. */
static uint64_t locate_by_number(const struct code_layout *layout, uint64_t number, uint64_t offset)
{
    uint64_t as_offset = NO_ADDRESS;
    uint64_t as_address = NO_ADDRESS;
    array_for_each(segment, &layout->segments) {
        if (number - segment->offset < segment->size)
            as_offset = number - segment->offset + segment->address;
        if (number - segment->address < segment->size)
            as_address = number;
    }
    bool is_address = as_address != NO_ADDRESS && starts_symbol(layout, as_address - offset) &&
                      !starts_symbol(layout, as_offset - offset);
    return as_offset == NO_ADDRESS || is_address ? as_address : as_offset;
}

bool code_layout_locate(const struct code_layout *layout, const struct frame_line *frame,
                        uint64_t *address)
{
    uint64_t offset = 0;
    uint64_t number;
    name_id id = names_find(&layout->symbols, frame->frame.symbol);
    if (str_hex_to_u64(frame->offset, &offset) && id != NO_NAME &&
        layout->addresses.items[id] != NO_ADDRESS)
        *address = layout->addresses.items[id] + offset;
    else if (str_hex_to_u64(frame->frame.address, &number))
        *address = locate_by_number(layout, number, offset);
    else
        return false;
    return *address != NO_ADDRESS;
}
