/*
 * Lines that were seen before, with what a parser made of them. Most frame lines repeat dozens of
 * times, and mostly after the same line as last time, since a function has few callers. So each
 * entry remembers its successor, and a parser can compare the next line with that before it hashes:
 *
 *     entry = line_cache_foresee(cache);
 *     if (entry && the input goes on with cached_line_text(entry))
 *         line_cache_follow(cache);
 *     else if (!line_cache_find(cache, line))
 *         parse the line into line_cache_add(cache, line, size);
 */
#pragma once

#include "common/base/index.h"
#include "common/base/memory.h"
#include "common/base/str.h"

#define SUCCESSORS 8

struct cached_line {
    uint32_t successors[SUCCESSORS]; /* for each variant, the entry that last came next, or 0 */
    uint32_t line_len;
    uint32_t value_size;
    char bytes[]; /* the value, then the line */
};

/* Empty when zeroed. It starts afresh when full, so that its size is bounded. */
struct line_cache {
    ARRAY(uint32_t) words; /* the entries, end to end; an entry's id is its place here */
    struct index index;
    uint32_t previous;
    uint32_t variant; /* of the previous line: see line_cache_expect() */
};

void line_cache_deinit(struct line_cache *cache);

/* The line's value, or NULL for a new line. A value is valid until the next add. */
const void *line_cache_find(struct line_cache *cache, struct str line);

/* Returns room for a new line's value, aligned to 4 bytes, which the caller fills. */
void *line_cache_add(struct line_cache *cache, struct str line, size_t value_size);

static inline struct cached_line *cached_line_at(const struct line_cache *cache, uint32_t id)
{
    return (struct cached_line *)&cache->words.items[id];
}

static inline struct str cached_line_text(const struct cached_line *entry)
{
    return (struct str){entry->bytes + entry->value_size, entry->line_len};
}

static inline uint32_t *line_cache_successor(const struct line_cache *cache)
{
    return &cached_line_at(cache, cache->previous)->successors[cache->variant];
}

/*
 * Call this after a line was found, added or followed, if several lines share its entry. `variant`
 * tells those lines apart, so that each has a successor of its own.
 */
static inline void line_cache_expect(struct line_cache *cache, uint32_t variant)
{
    cache->variant = variant % SUCCESSORS;
}

/* The entry that came next last time, or NULL. If it comes again, call line_cache_follow(). */
static inline const struct cached_line *line_cache_foresee(const struct line_cache *cache)
{
    uint32_t id = cache->previous ? *line_cache_successor(cache) : 0;
    return id ? cached_line_at(cache, id) : NULL;
}

static inline void line_cache_follow(struct line_cache *cache)
{
    cache->previous = *line_cache_successor(cache);
}
