#include "collapse/kernel/classify/prefilter.h"

#include <assert.h>
#include <endian.h>

#include "common/base/hash.h"

/*
 * The scan hashes three bytes at every odd offset of a line. A keyword may start at an odd or an
 * even offset, so it is indexed twice: under its bytes 0 to 2, and under its bytes 1 to 3.
 */
static inline size_t bucket_of(uint32_t three_bytes)
{
    return three_bytes * (uint32_t)(HASH_SEED_A >> 32) >> (32 - PREFILTER_BUCKET_BITS);
}

static inline uint32_t load_four(const char *bytes)
{
    return le32toh((uint32_t)hash_load(bytes, 4));
}

void prefilter_deinit(struct prefilter *prefilter)
{
    array_deinit(&prefilter->keywords);
}

static void insert(struct prefilter *prefilter, uint32_t three_bytes,
                   struct prefilter_keyword keyword)
{
    uint16_t *bucket = &prefilter->buckets[bucket_of(three_bytes)];
    for (uint16_t link = *bucket; link; link = prefilter->keywords.items[link - 1].next) {
        struct prefilter_keyword *known = &prefilter->keywords.items[link - 1];
        if (known->lead == keyword.lead && str_equal(known->text, keyword.text)) {
            known->rows |= keyword.rows;
            return;
        }
    }
    keyword.next = *bucket;
    array_push(&prefilter->keywords, keyword);
    assert(prefilter->keywords.count <= UINT16_MAX);
    *bucket = (uint16_t)prefilter->keywords.count;
}

void prefilter_add(struct prefilter *prefilter, struct str keyword, unsigned row)
{
    assert(keyword.len >= 4 && row < MAX_PATTERN_ROWS);
    uint32_t start = load_four(keyword.data);
    insert(prefilter, start & 0xffffff,
           (struct prefilter_keyword){keyword, ROW_BIT(row), .lead = 0});
    insert(prefilter, start >> 8, (struct prefilter_keyword){keyword, ROW_BIT(row), .lead = 1});
}

/* Most candidates differ in their last byte, and testing it first spares a memcmp(). */
static inline bool starts_with_keyword(struct str text, struct str keyword)
{
    return text.len >= keyword.len && text.data[keyword.len - 1] == str_last(keyword) &&
           str_starts_with(text, keyword);
}

row_set prefilter_scan(const struct prefilter *prefilter, struct str line)
{
    row_set rows = 0;
    for (size_t at = 1; at + 3 <= line.len; at += 2) {
        uint16_t link = prefilter->buckets[bucket_of(load_four(line.data + at - 1) >> 8)];
        while (__builtin_expect(link, 0)) {
            const struct prefilter_keyword *keyword = &prefilter->keywords.items[link - 1];
            if (starts_with_keyword(str_skip(line, at - keyword->lead), keyword->text))
                rows |= keyword->rows;
            link = keyword->next;
        }
    }
    return rows;
}
