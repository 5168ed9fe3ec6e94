#include "collapse/native/symbols/table.h"

#include "collapse/native/symbols/libiberty.h"

#define PAGE UINT64_C(4096)

void symbol_table_deinit(struct symbol_table *table)
{
    array_deinit(&table->symbols);
    address_ranges_deinit(&table->by_address);
}

/* C++ and Rust. */
static bool print_by_libiberty(const char *name, struct buffer *out)
{
    char *demangled = cplus_demangle(name, DMGL_NO_OPTS);
    if (!demangled)
        return false;
    buffer_add(out, str_from(demangled));
    free(demangled);
    return true;
}

/* "camlStdlib__List__$40_12" is "Stdlib.List.@_12". */
static bool print_ocaml(struct str name, struct buffer *out)
{
    if (!str_eat_prefix(&name, STR("caml")) || str_first(name) < 'A' || str_first(name) > 'Z')
        return false;
    while (name.len) {
        uint64_t byte = (unsigned char)str_first(name);
        size_t length = 1;
        if (str_starts_with(name, STR("__"))) {
            byte = '.';
            length = 2;
        } else if (byte == '$' && name.len >= 3 &&
                   str_hex_to_u64((struct str){name.data + 1, 2}, &byte)) {
            length = 3;
        }
        buffer_add_byte(out, (char)byte);
        name = str_skip(name, length);
    }
    return true;
}

/* perf's agent for the JVM writes "Ljava/util/Map;get(I)Z" for "java.util.Map.get". */
static bool print_java(struct str name, struct buffer *out)
{
    size_t parameters = str_find_byte(name, '(');
    if (str_first(name) != 'L' || parameters == STR_NOWHERE ||
        str_find_byte(name, ';') > parameters)
        return false;
    for (size_t i = 1; i < parameters; i++)
        buffer_add_byte(out,
                        (char)(name.data[i] == '/' || name.data[i] == ';' ? '.' : name.data[i]));
    return true;
}

/* Adds the name with no parameters. False, with nothing added, if it is not mangled. */
static bool demangle_print(const char *name, struct buffer *out)
{
    return print_by_libiberty(name, out) || print_ocaml(str_from(name), out) ||
           print_java(str_from(name), out);
}

static void print_own_name(const struct symbol *symbol, struct buffer *out)
{
    if (!symbol->may_be_mangled || !demangle_print(symbol->name, out))
        buffer_add(out, str_from(symbol->name));
    if (symbol->is_stub)
        buffer_add(out, STR("@plt"));
}

static bool is_underscore(char c)
{
    return c == '_';
}

/* "read" is a better name than "__read", and "memmove_avx" than "memcpy_avx". */
static bool is_better_name(struct str a, struct str b)
{
    size_t underscores_a = str_take_while(&a, is_underscore).len;
    size_t underscores_b = str_take_while(&b, is_underscore).len;
    return underscores_a != underscores_b ? underscores_a < underscores_b : a.len > b.len;
}

void symbol_print(const struct symbol *symbol, struct buffer *out)
{
    size_t start = out->len;
    const struct symbol *alias = symbol - symbol->alias_count;
    print_own_name(alias, out);

    struct buffer name = {0};
    while (alias++ < symbol) {
        name.len = 0;
        print_own_name(alias, &name);
        if (is_better_name(buffer_str(&name), str_skip(buffer_str(out), start))) {
            out->len = start;
            buffer_add(out, buffer_str(&name));
        }
    }
    buffer_deinit(&name);
}

static bool has_better_name(const struct symbol *a, const struct symbol *b)
{
    struct buffer name_a = {0};
    struct buffer name_b = {0};
    symbol_print(a, &name_a);
    symbol_print(b, &name_b);
    bool is_better = is_better_name(buffer_str(&name_a), buffer_str(&name_b));
    buffer_deinit(&name_a);
    buffer_deinit(&name_b);
    return is_better;
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
    bool a_is_empty = a->end == a->start;
    bool b_is_empty = b->end == b->start;
    if (a_is_empty != b_is_empty)
        return b_is_empty;
    return a->binding != b->binding ? a->binding > b->binding : has_better_name(a, b);
}

/* Where only the names differ, symbol_print() chooses, since most symbols are never hit. */
static void add_alias(symbol_array *merged, struct symbol symbol)
{
    const struct symbol *best = &array_last(merged);
    if (symbol.end == best->end && symbol.binding == best->binding)
        symbol.alias_count = best->alias_count + 1;
    else if (is_better_alias(&symbol, best))
        merged->count -= best->alias_count + 1;
    else
        return;
    array_push(merged, symbol);
}

/* Where the last symbol ends if it has no size. */
static uint64_t end_of_next_page(uint64_t start)
{
    return (start + PAGE - 1) / PAGE * PAGE + PAGE;
}

/* Each symbol's start and number, sorted by start. The caller frees them. */
static struct address_ranges sorted_starts(const struct symbol_table *table)
{
    struct address_ranges starts = {0};
    array_reserve_to_fill(&starts.ranges, table->symbols.count + 1);
    for (uint32_t number = 1; number <= table->symbols.count; number++)
        array_push(&starts.ranges, {symbol_at(table, number)->start, number});
    address_ranges_sort(&starts);
    return starts;
}

/* A global label names what follows it, as entry_SYSCALL_64_after_hwframe does in kallsyms. */
static bool is_label_inside(const struct symbol *symbol, const struct symbol *function)
{
    return symbol->binding == BINDING_LOCAL && symbol->is_unsized && symbol->start < function->end;
}

void symbol_table_merge_aliases(struct symbol_table *table)
{
    struct address_ranges starts = sorted_starts(table);
    symbol_array merged = {0};
    array_reserve_to_fill(&merged, table->symbols.count);
    for (size_t i = 0; i < starts.ranges.count; i++) {
        struct symbol symbol = *symbol_at(table, starts.ranges.items[i].number);
        symbol.alias_count = 0;
        if (merged.count && is_label_inside(&symbol, &array_last(&merged)))
            continue;
        uint64_t next = i + 1 < starts.ranges.count ? starts.ranges.items[i + 1].start : UINT64_MAX;
        if (symbol.is_unsized && next < symbol.end)
            symbol.end = next;
        symbol.is_unsized = false;
        if (!merged.count || array_last(&merged).start != symbol.start)
            array_push(&merged, symbol);
        else
            add_alias(&merged, symbol);
    }
    address_ranges_deinit(&starts);
    array_deinit(&table->symbols);
    table->symbols = merged;
}

/* Numbers of symbols that have started, in rising order. The last one names the address. */
typedef ARRAY(uint32_t) open_symbols;

static void open_symbol(struct symbol_table *table, open_symbols *open, struct address_range start)
{
    size_t at = open->count;
    array_push(open, start.number);
    for (; at && open->items[at - 1] > start.number; at--)
        open->items[at] = open->items[at - 1];
    open->items[at] = start.number;
    address_ranges_append(&table->by_address, start.start, array_last(open));
}

static void close_symbols(struct symbol_table *table, open_symbols *open, uint64_t up_to)
{
    for (uint64_t end; open->count && (end = symbol_at(table, array_last(open))->end) <= up_to;) {
        while (open->count && symbol_at(table, array_last(open))->end <= end)
            open->count--;
        address_ranges_append(&table->by_address, end, open->count ? array_last(open) : NO_SYMBOL);
    }
}

void symbol_table_index(struct symbol_table *table)
{
    struct address_ranges starts = sorted_starts(table);
    open_symbols open = {0};
    array_for_each(start, &starts.ranges) {
        close_symbols(table, &open, start->start);
        if (symbol_at(table, start->number)->end > start->start)
            open_symbol(table, &open, *start);
    }
    close_symbols(table, &open, UINT64_MAX);
    array_deinit(&open);
    address_ranges_deinit(&starts);
    address_ranges_index(&table->by_address);
}

void symbol_table_index_unsized(struct symbol_table *table)
{
    table->by_address = sorted_starts(table);
    uint64_t last = table->symbols.count ? array_last(&table->by_address.ranges).start : 0;
    if (end_of_next_page(last) > last)
        address_ranges_append(&table->by_address, end_of_next_page(last), NO_SYMBOL);
    address_ranges_index(&table->by_address);
}
