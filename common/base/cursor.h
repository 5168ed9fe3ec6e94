/*
 * Reads binary fields from untrusted bytes. A read past the end gives zeros and sets `has_overrun`,
 * so a caller may read a whole record and then check once.
 */
#pragma once

#include "common/base/str.h"

#define WORD_SIZE sizeof(uint64_t)

struct cursor {
    struct str rest;
    bool has_overrun;
};

static inline struct str cursor_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > cursor->rest.len) {
        *cursor = (struct cursor){STR(""), .has_overrun = true};
        return STR("");
    }
    struct str taken = str_head(cursor->rest, size);
    cursor->rest = str_skip(cursor->rest, size);
    return taken;
}

static inline struct str cursor_bytes(struct cursor *cursor, uint64_t size)
{
    return cursor_array(cursor, size, 1);
}

static inline void cursor_copy(struct cursor *cursor, void *field, size_t size)
{
    struct str bytes = cursor_bytes(cursor, size);
    if (bytes.len == size)
        memcpy(field, bytes.data, size);
    else
        memset(field, 0, size);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    uint32_t value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    uint64_t value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

/* A text that NULs pad to `size` bytes. */
static inline struct str cursor_text(struct cursor *cursor, uint64_t size)
{
    struct str padded = cursor_bytes(cursor, size);
    return str_head(padded, str_find_byte(padded, '\0'));
}

/* The same for a text that fills all the remaining bytes. */
static inline struct str cursor_last_text(struct cursor *cursor)
{
    return cursor_text(cursor, cursor->rest.len);
}

static inline size_t word_count(struct str words)
{
    return words.len / WORD_SIZE;
}

/* The words need not be aligned. */
static inline uint64_t word_at(struct str words, size_t index)
{
    uint64_t word;
    memcpy(&word, words.data + index * WORD_SIZE, sizeof word);
    return word;
}
