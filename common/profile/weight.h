/* Weights are decimal fixed point, so that both 2^64 - 1 and 0.1 add up exactly. */
#pragma once

#include "common/base/buffer.h"

typedef unsigned __int128 weight_t;

#define WEIGHT_DECIMALS 9
#define WEIGHT_ONE ((weight_t)1000000000)

/* 2^64, the first weight that is too large. Sums stop here, so none wraps unseen. */
#define WEIGHT_OVERFLOW (WEIGHT_ONE << 64)

#define WEIGHT_OVERFLOW_MESSAGE                                                                    \
    "a sum of weights overflows the limit of 2^64 - 1; use a larger unit, or split the input"

static inline weight_t weight_of(uint64_t whole)
{
    return whole * WEIGHT_ONE;
}

static inline weight_t weight_add(weight_t a, weight_t b)
{
    return a + b < WEIGHT_OVERFLOW ? a + b : WEIGHT_OVERFLOW;
}

static inline weight_t weight_multiply(weight_t weight, uint64_t factor)
{
    weight_t product;
    bool wraps = __builtin_mul_overflow(weight, factor, &product);
    return wraps || product > WEIGHT_OVERFLOW ? WEIGHT_OVERFLOW : product;
}

static inline weight_t weight_distance(weight_t a, weight_t b)
{
    return a > b ? a - b : b - a;
}

/* The greatest common divisor. If one weight is 0, it is the other. */
static inline weight_t weight_common_divisor(weight_t a, weight_t b)
{
    while (a && b) {
        weight_t rest = a % b;
        a = b;
        b = rest;
    }
    return a | b;
}

static inline bool weight_overflowed(weight_t weight)
{
    return weight >= WEIGHT_OVERFLOW;
}

static inline double weight_to_double(weight_t weight)
{
    return (double)weight / (double)WEIGHT_ONE;
}

/* 0 where the whole is 0. */
static inline double weight_percent(weight_t part, weight_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0.0;
}

/* weight * numerator / denominator, rounded down, with no overflow on the way. */
weight_t weight_scale(weight_t weight, weight_t numerator, weight_t denominator);

/* "12", "0.25", "2.5e+02", rounded to nine decimals. Too large a number is WEIGHT_OVERFLOW. */
bool weight_parse(struct str text, weight_t *weight);

/* The same for "1,234.5". */
bool weight_parse_grouped(struct str text, weight_t *weight);

/* Adds "1234.5", or "1,234.5". */
void weight_print(struct buffer *out, weight_t weight);
void weight_print_grouped(struct buffer *out, weight_t weight);

/* Adds "12.5" for 12 and 500,000,000, with as few decimals as are exact. */
void decimal_print(struct buffer *out, uint64_t whole, uint64_t billionths);

/* Puts commas between the thousands of the number that was added from `start` on. */
void decimal_group(struct buffer *out, size_t start);
