/*
 * The symbols of one module, by address. Each has a number, by which callers keep its frame. Names
 * are demangled only when they are printed, since most symbols are never hit.
 */
#pragma once

#include "collapse/native/symbols/ranges.h"
#include "common/base/buffer.h"

/* Of two aliases, the later in this list wins. */
enum symbol_binding {
    BINDING_WEAK,
    BINDING_LOCAL,
    BINDING_GLOBAL,
};

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *name; /* must outlive the table */
    uint8_t binding;  /* an enum symbol_binding */
    bool may_be_mangled;
    bool is_unsized;      /* `end` is only how far it may reach */
    bool is_stub;         /* a PLT entry that leads to `name` */
    uint32_t alias_count; /* of the symbols just before it, which differ only in their names */
};

/* Symbols count from 1, in the order pushed. */
#define NO_SYMBOL 0

typedef ARRAY(struct symbol) symbol_array;

/* Empty when zeroed. Push the symbols, then call one of the two functions that index them. */
struct symbol_table {
    symbol_array symbols;
    struct address_ranges by_address;
};

void symbol_table_deinit(struct symbol_table *table);

/*
 * Sorts the symbols by address, ends each that has no size at the next, and keeps the best
 * of those that start together. Drops the local labels inside a function.
 */
void symbol_table_merge_aliases(struct symbol_table *table);

/*
 * Where symbols overlap, the later in the table wins. So a nested symbol wins over the one around
 * it once they are sorted, and a JIT's new code over the old code at its address.
 */
void symbol_table_index(struct symbol_table *table);

/* Indexes a table in which no symbol has a size, so that each reaches up to the next. */
void symbol_table_index_unsized(struct symbol_table *table);

static inline uint32_t symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    return address_ranges_find(&table->by_address, address);
}

static inline struct symbol *symbol_at(const struct symbol_table *table, uint32_t number)
{
    return &table->symbols.items[number - 1];
}

/* Adds the best of its names as people read it: demangled, with no parameters. */
void symbol_print(const struct symbol *symbol, struct buffer *out);
