/* Slices: views of bytes that someone else owns. A slice has no terminating NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct str {
    const char *data;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})

/* For printf("%.*s", STR_ARG(text)). */
#define STR_ARG(text) (int)(text).len, (text).len ? (text).data : ""

/* What the find functions return for "nowhere". */
#define STR_NOWHERE SIZE_MAX

/* <ctype.h> follows the locale, and our output must not. */
static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_word(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == '\x7f';
}

static inline struct str str_from(const char *text)
{
    return (struct str){text, strlen(text)};
}

/* The first `count` bytes, or all if there are fewer. */
static inline struct str str_head(struct str text, size_t count)
{
    return (struct str){text.data, count < text.len ? count : text.len};
}

/* All but the first `count` bytes; empty if there are fewer. */
static inline struct str str_skip(struct str text, size_t count)
{
    if (count > text.len)
        count = text.len;
    return count ? (struct str){text.data + count, text.len - count} : text;
}

/* The bytes from `start` up to `end`. */
static inline struct str str_slice(struct str text, size_t start, size_t end)
{
    return str_skip(str_head(text, end), start);
}

/* The first byte, or NUL for an empty slice. */
static inline char str_first(struct str text)
{
    return text.len ? text.data[0] : '\0';
}

/* The last byte, or NUL for an empty slice. */
static inline char str_last(struct str text)
{
    return text.len ? text.data[text.len - 1] : '\0';
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool str_starts_with(struct str text, struct str prefix)
{
    return text.len >= prefix.len && str_equal((struct str){text.data, prefix.len}, prefix);
}

static inline bool str_ends_with(struct str text, struct str suffix)
{
    return text.len >= suffix.len && str_starts_with(str_skip(text, text.len - suffix.len), suffix);
}

/* Removes the prefix if it is there, and tells whether it was. */
static inline bool str_eat_prefix(struct str *text, struct str prefix)
{
    if (!str_starts_with(*text, prefix))
        return false;
    *text = str_skip(*text, prefix.len);
    return true;
}

/* Removes the suffix if it is there, and tells whether it was. */
static inline bool str_eat_suffix(struct str *text, struct str suffix)
{
    if (!str_ends_with(*text, suffix))
        return false;
    text->len -= suffix.len;
    return true;
}

/* Removes and returns the leading bytes that pass the test. */
static inline struct str str_take_while(struct str *text, bool (*test)(char))
{
    size_t count = 0;
    while (count < text->len && test(text->data[count]))
        count++;
    struct str taken = str_head(*text, count);
    *text = str_skip(*text, count);
    return taken;
}

/* Removes and returns the trailing bytes that pass the test. */
static inline struct str str_take_last_while(struct str *text, bool (*test)(char))
{
    struct str whole = *text;
    while (text->len && test(text->data[text->len - 1]))
        text->len--;
    return str_skip(whole, text->len);
}

/* Whether the slice has bytes, and all pass the test. */
static inline bool str_all(struct str text, bool (*test)(char))
{
    return str_take_while(&text, test).len && !text.len;
}

static inline struct str str_trim_start(struct str text)
{
    str_take_while(&text, is_blank);
    return text;
}

static inline struct str str_trim_end(struct str text)
{
    str_take_last_while(&text, is_blank);
    return text;
}

static inline struct str str_trim(struct str text)
{
    return str_trim_start(str_trim_end(text));
}

static inline size_t str_find_byte(struct str text, char byte)
{
    const char *found = text.len ? memchr(text.data, byte, text.len) : NULL;
    return found ? (size_t)(found - text.data) : STR_NOWHERE;
}

size_t str_find_last_byte(struct str text, char byte);
size_t str_find(struct str text, struct str needle);
bool str_contains(struct str text, struct str needle);

/* Byte order, as `LC_ALL=C sort` has it. */
int str_compare(struct str a, struct str b);

/* How many leading bytes the two share. */
size_t str_common_prefix(struct str a, struct str b);

/* Removes and returns what stands before the first separator (all, if none), and drops that. */
struct str str_take_until(struct str *text, char separator);

/* Removes and returns the first, or the last, run of non-blanks. */
struct str str_take_word(struct str *text);
struct str str_take_last_word(struct str *text);

/* What follows the last '/'. */
struct str str_basename(struct str path);

/* The whole slice as a number. False for anything but digits, and past 2^64 - 1. */
bool str_to_u64(struct str digits, uint64_t *value);
bool str_hex_to_u64(struct str digits, uint64_t *value);

/* The hexadecimal number in what str_take_until() takes, or 0 if that is none. */
uint64_t str_take_hex(struct str *text, char separator);

/*
 * Makes text safe for a terminal, in place: a tab becomes a blank, and any other control character,
 * line separator or change of direction a '?'. Returns the new length.
 */
size_t text_neutralise(char *text, size_t len);
