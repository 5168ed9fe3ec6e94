#include "common/profile/weight.h"

/* Past this, an exponent means zero or overflow whatever the digits of a line are. */
#define MAX_EXPONENT 100000000

weight_t weight_scale(weight_t weight, weight_t numerator, weight_t denominator)
{
    weight_t product;
    if (!__builtin_mul_overflow(weight, numerator, &product))
        return weight_overflowed(product / denominator) ? WEIGHT_OVERFLOW : product / denominator;

    /* Long multiplication, bit by bit, that keeps the product as a quotient and a remainder. */
    weight_t whole = weight / denominator;
    weight_t rest = weight % denominator;
    weight_t quotient = 0;
    weight_t remainder = 0;
    for (int bit = 127; bit >= 0; bit--) {
        quotient *= 2;
        remainder *= 2;
        if (numerator >> bit & 1) {
            quotient += whole;
            remainder += rest;
        }
        for (; remainder >= denominator; remainder -= denominator)
            quotient++;
        if (weight_overflowed(quotient))
            return WEIGHT_OVERFLOW;
    }
    return quotient;
}

static bool parse_exponent(struct str text, long *exponent)
{
    if (!str_eat_prefix(&text, STR("e")) && !str_eat_prefix(&text, STR("E")))
        return false;
    bool negative = str_eat_prefix(&text, STR("-"));
    if (!negative)
        str_eat_prefix(&text, STR("+"));

    uint64_t size;
    if (!str_to_u64(text, &size))
        return false;
    *exponent = size < MAX_EXPONENT ? (long)size : MAX_EXPONENT;
    if (negative)
        *exponent = -*exponent;
    return true;
}

/* Steps over the point, and gives zeros past the last digit. */
static unsigned take_digit(struct str *digits)
{
    str_eat_prefix(digits, STR("."));
    unsigned digit = digits->len ? (unsigned)(str_first(*digits) - '0') : 0;
    *digits = str_skip(*digits, 1);
    return digit;
}

/* The number that the first `count` digits make, rounded by the next one. */
static weight_t read_digits(struct str digits, long count)
{
    weight_t weight = 0;
    for (; count > 0 && (digits.len || weight) && !weight_overflowed(weight); count--)
        weight = weight * 10 + take_digit(&digits);
    return weight_add(weight, count == 0 && take_digit(&digits) >= 5);
}

bool weight_parse(struct str text, weight_t *weight)
{
    uint64_t integer;
    if (str_to_u64(text, &integer)) {
        *weight = weight_of(integer);
        return true;
    }
    struct str rest = text;
    struct str whole = str_take_while(&rest, is_digit);
    bool has_fraction = str_eat_prefix(&rest, STR(".")) && str_take_while(&rest, is_digit).len;
    long exponent = 0;
    if ((!whole.len && !has_fraction) || (rest.len && !parse_exponent(rest, &exponent)))
        return false;
    struct str digits = str_head(text, text.len - rest.len);
    *weight = read_digits(digits, (long)whole.len + exponent + WEIGHT_DECIMALS);
    return true;
}

void decimal_print(struct buffer *out, uint64_t whole, uint64_t billionths)
{
    buffer_add_u64(out, whole);
    if (!billionths)
        return;

    /* The leading 1 keeps the zeros after the point, and then gives its place to the point. */
    size_t point = out->len;
    buffer_add_u64(out, (uint64_t)WEIGHT_ONE + billionths);
    out->data[point] = '.';
    while (out->data[out->len - 1] == '0')
        out->len--;
}

void decimal_group(struct buffer *out, size_t start)
{
    struct str number = str_skip(buffer_str(out), start);
    for (size_t before = str_take_while(&number, is_digit).len; before > 3;) {
        before -= 3;
        buffer_reserve(out, 1);
        char *comma = out->data + start + before;
        memmove(comma + 1, comma, out->len - start - before);
        *comma = ',';
        out->len++;
    }
}

void weight_print(struct buffer *out, weight_t weight)
{
    uint64_t whole = (uint64_t)(weight / WEIGHT_ONE);
    decimal_print(out, whole, (uint32_t)(weight - weight_of(whole)));
}

void weight_print_grouped(struct buffer *out, weight_t weight)
{
    size_t start = out->len;
    weight_print(out, weight);
    decimal_group(out, start);
}

bool weight_parse_grouped(struct str text, weight_t *weight)
{
    struct buffer digits = {0};
    while (text.len)
        buffer_add(&digits, str_take_until(&text, ','));
    bool is_number = weight_parse(buffer_str(&digits), weight);
    buffer_deinit(&digits);
    return is_number;
}
