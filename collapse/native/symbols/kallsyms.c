#include "collapse/native/symbols/kallsyms.h"

#include <unistd.h>

#include "common/io/lines.h"

#define READ_SIZE ((size_t)64 << 10)

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    arena_deinit(&kallsyms->names);
    symbol_table_deinit(&kallsyms->core);
    names_deinit(&kallsyms->module_names);
    array_for_each(module, &kallsyms->modules)
        symbol_table_deinit(module);
    array_deinit(&kallsyms->modules);
    *kallsyms = (struct kallsyms){0};
}

static struct symbol_table *table_for(struct kallsyms *kallsyms, struct str module)
{
    if (!str_eat_prefix(&module, STR("[")) || !str_eat_suffix(&module, STR("]")))
        return &kallsyms->core;
    name_id id = names_intern(&kallsyms->module_names, module);
    array_extend(&kallsyms->modules, id + 1);
    return &kallsyms->modules.items[id];
}

static bool is_code_or_data(char type)
{
    char lower = (char)(type | 0x20);
    return lower == 't' || lower == 'w' || lower == 'd' || lower == 'b';
}

/* "ffffffffc0a01230 t xfs_iget\t[xfs]" */
static void parse_line(struct kallsyms *kallsyms, struct str line)
{
    uint64_t address;
    if (!str_hex_to_u64(str_take_until(&line, ' '), &address) || !address)
        return;
    char type = str_first(line);
    line = str_skip(line, strlen("t "));
    size_t name_end = str_last(line) == ']' ? str_find_last_byte(line, '[') : line.len;
    struct str name = str_trim_end(str_head(line, name_end));
    if (!is_code_or_data(type) || !name.len || name.data[0] == '$')
        return;

    struct symbol_table *table = table_for(kallsyms, str_skip(line, name_end));
    array_push(&table->symbols, {address, address, arena_copy(&kallsyms->names, name).data});
}

/* Leaves the last line in the buffer, if it is not whole. */
static void parse_lines(struct kallsyms *kallsyms, struct buffer *text)
{
    size_t last_end = str_find_last_byte(buffer_str(text), '\n');
    if (last_end == STR_NOWHERE)
        return;
    for (struct str rest = {text->data, last_end + 1}; rest.len;)
        parse_line(kallsyms, lines_take(&rest));
    text->len -= last_end + 1;
    memmove(text->data, text->data + last_end + 1, text->len);
}

/* Only the names are kept, which are about half of the text. */
void kallsyms_read(struct kallsyms *kallsyms, int fd)
{
    struct buffer text = {0};
    for (ssize_t got; (got = read(fd, buffer_reserve(&text, READ_SIZE), READ_SIZE)) > 0;) {
        text.len += (size_t)got;
        parse_lines(kallsyms, &text);
    }
    buffer_add_byte(&text, '\n');
    parse_lines(kallsyms, &text);
    buffer_deinit(&text);

    symbol_table_index_unsized(&kallsyms->core);
    array_for_each(module, &kallsyms->modules)
        symbol_table_index_unsized(module);
}

struct symbol_table *kallsyms_module(struct kallsyms *kallsyms, struct str name)
{
    name_id id = names_find(&kallsyms->module_names, name);
    return id == NO_NAME ? NULL : &kallsyms->modules.items[id];
}
