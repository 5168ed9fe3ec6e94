/* Steps through the columns of a trace line. These run for every line, so they are inline. */
#pragma once

#include <endian.h>

#include "common/io/lines.h"

static inline bool is_in_log_time(char c)
{
    return is_digit(c) || c == ' ' || c == '.' || c == 'T' || c == 'C';
}

/* Removes mail's "> ", and the "[ 12.345678][ T1] " of a trace that was dumped to the console. */
static inline struct str unwrap(struct str line)
{
    if (str_first(line) == '>') /* after blanks, it is part of a task's name */
        line = line_unquote(line, false);
    for (struct str rest = line; str_eat_prefix(&rest, STR("["));) {
        if (!str_take_while(&rest, is_in_log_time).len || !str_eat_prefix(&rest, STR("]")))
            break;
        line = rest;
    }
    return line;
}

/* Counts the blanks from `start` on. Half of a trace is padding, so eight are tested at once. */
static inline size_t count_padding(struct str text, size_t start)
{
    uint64_t word;
    size_t at = start;
    for (; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        uint64_t others = le64toh(word) ^ UINT64_C(0x2020202020202020);
        if (others) {
            at += (size_t)__builtin_ctzll(others) / 8;
            if (text.data[at] != '\t')
                return at - start;
            break;
        }
    }
    while (at < text.len && is_blank(text.data[at]))
        at++;
    return at - start;
}

/* Removes the leading blanks, and counts them. */
static inline size_t skip_padding(struct str *text)
{
    size_t count = count_padding(*text, 0);
    if (count)
        *text = (struct str){text->data + count, text->len - count};
    return count;
}

/* Moves `at` forward to the next such byte. False if there is none. */
static inline bool find_next(struct str text, char byte, size_t *at)
{
    size_t distance = str_find_byte(str_skip(text, *at), byte);
    *at += distance;
    return distance != STR_NOWHERE;
}

static inline size_t count_digits(struct str text, size_t start)
{
    size_t at = start;
    while (at < text.len && is_digit(text.data[at]))
        at++;
    return at - start;
}

/* Removes a pid or the number of a CPU. UINT32_MAX is refused, since it stands for none. */
static inline bool take_id(struct str *text, uint32_t *id)
{
    uint64_t number;
    if (!str_to_u64(str_take_while(text, is_digit), &number) || number >= UINT32_MAX)
        return false;
    *id = (uint32_t)number;
    return true;
}

/* Removes and returns "12" or "12.345". */
static inline struct str take_decimal(struct str *text)
{
    size_t len = count_digits(*text, 0);
    if (len && len < text->len && text->data[len] == '.')
        len += 1 + count_digits(*text, len + 1);
    struct str number = {text->data, len};
    *text = str_skip(*text, len);
    return number;
}

/* The marks for a long delay or duration, from 10 us to 1 s. */
static inline bool is_delay_mark(char c)
{
    return c == '+' || c == '!' || c == '#' || c == '*' || c == '@' || c == '$';
}

/* A kernel symbol may have a compiler's suffix: "f.isra.0". */
static inline bool is_in_symbol(char c)
{
    return is_word(c) || c == '.' || c == '$';
}

/* Removes the bar that ends a column. A bar with no blank after it is part of a task's name. */
static inline bool take_bar(struct str *text)
{
    return str_eat_prefix(text, STR("|")) && is_blank(str_first(*text));
}

/* Removes "+ 73.961 us   |", or only blanks and the bar, which leave `number` empty. */
static inline bool take_duration(struct str *text, struct str *number)
{
    skip_padding(text);
    *number = (struct str){0};
    if (str_first(*text) == '|')
        return take_bar(text);
    if (is_delay_mark(str_first(*text)))
        *text = str_skip(*text, 1 + count_padding(*text, 1));
    *number = take_decimal(text);
    if (!number->len || !str_eat_prefix(text, STR(" us")))
        return false;
    skip_padding(text);
    return take_bar(text);
}
