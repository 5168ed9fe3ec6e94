#include "common/base/memo.h"

static bool is_full(const struct memo_keys *keys, size_t value_size)
{
    if (!keys->max_bytes)
        return false;
    size_t entry_size = sizeof(struct str) + sizeof(struct index_slot) + value_size;
    size_t bytes = keys->table.arena.used + names_count(&keys->table) * entry_size;
    return bytes >= keys->max_bytes;
}

name_id memo_intern(struct memo_keys *keys, struct str key, size_t value_size, bool *is_new)
{
    if (is_full(keys, value_size) && names_find(&keys->table, key) == NO_NAME)
        names_deinit(&keys->table);
    size_t count = names_count(&keys->table);
    name_id id = names_intern(&keys->table, key);
    *is_new = id == count;
    return id;
}
