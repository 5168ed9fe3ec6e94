#include "collapse/native/symbols/jit_map.h"

#include "common/io/lines.h"

static bool take_number(struct str *line, uint64_t *number)
{
    struct str word = str_take_word(line);
    str_eat_prefix(&word, STR("0x"));
    return str_hex_to_u64(word, number);
}

/* "7fc324005b80 148 JS:*fib /srv/n.js:1:13". The JVM writes "0x" before both numbers. */
void jit_map_parse(struct buffer *text, struct symbol_table *table)
{
    buffer_add_byte(text, '\n');
    for (struct str rest = buffer_str(text); rest.len;) {
        struct str line = lines_take(&rest);
        uint64_t start;
        uint64_t size;
        if (!take_number(&line, &start) || !take_number(&line, &size))
            continue;
        struct str name = str_trim_start(line);
        if (!name.len)
            continue;
        text->data[name.data + name.len - text->data] = '\0';
        array_push(&table->symbols, {start, start + size, name.data});
    }
    symbol_table_index(table);
}
