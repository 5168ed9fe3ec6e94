/*
 * What a frame's line has in common with all others of its function. Without addresses and offsets
 * a tenth as many lines are distinct, so that the cache of them fits in the CPU's.
 *
 *     "\t            1134 scan+0x1c (/opt/shop)"  has the key  "\n scan+0x\n (/opt/shop)"
 *
 * One line feed stands for the address, whose first column stays to tell the kernel's, and one for
 * the offset. A line that is laid out otherwise is its own key.
 */
#pragma once

#include <endian.h>

#include "common/base/buffer.h"

#define ADDRESS_COLUMNS 16
#define SYMBOL_COLUMN (1 + ADDRESS_COLUMNS + 1)
#define KEY_HEAD_START 2

struct frame_key {
    struct str text;
    size_t head_len; /* of the part between address and offset; 0 where the line is its own key */
};

/* The result may lie in `room`. Under `needs_address`, a frame with no offset is its own key. */
struct frame_key frame_key_make(struct str line, bool needs_address, struct buffer *room);

/* Where the digits are that the line's key leaves out as its offset, or NULL. */
const char *frame_key_offset(struct frame_key key, struct str line);

/* The functions below run for nearly every line, so they look at sixteen bytes at once. */
typedef union {
    unsigned char __attribute__((vector_size(ADDRESS_COLUMNS))) bytes;
    uint64_t halves[2];
} column_vector;

static inline column_vector columns_at(const char *text)
{
    column_vector columns;
    memcpy(&columns, text, sizeof columns);
    return columns;
}

/* All ones in each column that has one. */
static inline column_vector find_hex_digits(column_vector text)
{
    return (column_vector){
        .bytes = (__typeof__(text.bytes))((text.bytes - '0' < 10) | (text.bytes - 'a' < 6))};
}

/* "\t            1134 ". The line is longer than that. */
static inline bool has_address_column(const char *line)
{
    column_vector address = columns_at(line + 1);
    column_vector fits = find_hex_digits(address);
    fits.bytes |=
        (__typeof__(fits.bytes))((address.bytes == ' ') & (columns_at(line).bytes <= ' '));
    return (fits.halves[0] & fits.halves[1]) == UINT64_MAX && line[0] == '\t' &&
           line[ADDRESS_COLUMNS] != ' ' && line[ADDRESS_COLUMNS + 1] == ' ';
}

/* A number that mostly differs between the call sites of a function. */
static inline uint32_t frame_key_variant(const char *line)
{
    return (uint32_t)(line[ADDRESS_COLUMNS] + 3 * line[ADDRESS_COLUMNS - 1]);
}

/* Up to seven. */
static inline size_t count_hex_digits(const char *text)
{
    uint64_t others = ~le64toh(find_hex_digits(columns_at(text)).halves[0]);
    return (size_t)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
}

/* If the text's first line has this key, takes it off. That spares the search for its end. */
static inline bool frame_key_take_line(struct frame_key key, struct str *text)
{
    const char *head = key.text.data + KEY_HEAD_START;
    if (!key.head_len || text->len < SYMBOL_COLUMN + key.text.len + sizeof(column_vector) ||
        !has_address_column(text->data) || text->data[1] != key.text.data[1] ||
        memcmp(text->data + SYMBOL_COLUMN, head, key.head_len) != 0)
        return false;

    size_t len = SYMBOL_COLUMN + key.head_len;
    size_t tail_len = key.text.len - KEY_HEAD_START - key.head_len - 1;
    if (tail_len) {
        size_t digits = count_hex_digits(text->data + len);
        if (!digits || memcmp(text->data + len + digits, head + key.head_len + 1, tail_len) != 0)
            return false;
        len += digits + tail_len;
    }
    if (text->data[len] != '\n')
        return false;
    *text = (struct str){text->data + len + 1, text->len - len - 1};
    return true;
}
