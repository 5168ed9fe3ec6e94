#include "common/base/names.h"

#include "common/base/hash.h"

void names_deinit(struct names *names)
{
    array_deinit(&names->texts);
    index_deinit(&names->index);
    arena_deinit(&names->arena);
}

/* Many keys are an id or two words, for which a call of memcmp() takes as long as the search. */
static inline bool is_same_key(struct str a, struct str b)
{
    if (a.len == sizeof(uint32_t) && b.len == sizeof(uint32_t))
        return memcmp(a.data, b.data, sizeof(uint32_t)) == 0;
    if (a.len == 2 * sizeof(uint64_t) && b.len == 2 * sizeof(uint64_t))
        return memcmp(a.data, b.data, 2 * sizeof(uint64_t)) == 0;
    return str_equal(a, b);
}

static inline name_id search(const struct names *names, struct probe *probe, struct str text)
{
    name_id id;
    while (probe_next(probe, &id)) {
        if (is_same_key(names_text(names, id), text))
            return id;
    }
    return NO_NAME;
}

name_id names_intern(struct names *names, struct str text)
{
    struct probe probe = index_probe(&names->index, hash_bytes(text));
    name_id id = search(names, &probe, text);
    if (id != NO_NAME)
        return id;

    index_insert(&names->index, &probe, names->texts.count);
    array_push(&names->texts, arena_copy(&names->arena, text));
    return (name_id)(names->texts.count - 1);
}

name_id names_find(const struct names *names, struct str text)
{
    struct probe probe = index_probe(&names->index, hash_bytes(text));
    return search(names, &probe, text);
}

static int compare_texts(const void *a, const void *b, void *argument)
{
    const struct str *texts = argument;
    return str_compare(texts[*(const name_id *)a], texts[*(const name_id *)b]);
}

name_id *names_sorted(const struct str *texts, size_t count)
{
    name_id *order = memory_new(count, sizeof *order);
    for (name_id i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_texts, (void *)texts);
    return order;
}
