#include "common/profile/weight.h"

/* Past this, an exponent means zero or overflow whatever the digits of a line are. */
#define MAX_EXPONENT 100000000

/* "12.50e3" is the digits 12 and 50, and the exponent 3. */
struct decimal {
    struct str whole;
    struct str fraction;
    long exponent;
};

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

static bool parse_decimal(struct str text, struct decimal *decimal)
{
    *decimal = (struct decimal){.whole = str_take_while(&text, is_digit)};
    if (str_eat_prefix(&text, STR(".")))
        decimal->fraction = str_take_while(&text, is_digit);
    if (!decimal->whole.len && !decimal->fraction.len)
        return false;
    return !text.len || parse_exponent(text, &decimal->exponent);
}

/* Counts from the first digit, across the point. All around the digits there are zeros. */
static unsigned digit_at(const struct decimal *decimal, long position)
{
    if (position < 0)
        return 0;
    size_t at = (size_t)position;
    if (at < decimal->whole.len)
        return (unsigned)(decimal->whole.data[at] - '0');
    at -= decimal->whole.len;
    return at < decimal->fraction.len ? (unsigned)(decimal->fraction.data[at] - '0') : 0;
}

static weight_t decimal_to_weight(const struct decimal *decimal)
{
    long written = (long)(decimal->whole.len + decimal->fraction.len);
    long kept = (long)decimal->whole.len + decimal->exponent + WEIGHT_DECIMALS;
    weight_t weight = 0;
    for (long position = 0; position < kept && !weight_overflowed(weight); position++) {
        if (position >= written && !weight)
            return 0;
        weight = weight * 10 + digit_at(decimal, position);
    }
    return weight_add(weight, digit_at(decimal, kept) >= 5);
}

bool weight_parse(struct str text, weight_t *weight)
{
    uint64_t whole;
    if (str_to_u64(text, &whole)) {
        *weight = weight_of(whole);
        return true;
    }
    struct decimal decimal;
    if (!parse_decimal(text, &decimal))
        return false;
    *weight = decimal_to_weight(&decimal);
    return true;
}

static void print_fraction(struct buffer *out, weight_t fraction)
{
    if (!fraction)
        return;
    buffer_printf(out, ".%0*u", WEIGHT_DECIMALS, (unsigned)fraction);
    while (out->data[out->len - 1] == '0')
        out->len--;
}

void weight_print(struct buffer *out, weight_t weight)
{
    uint64_t whole = (uint64_t)(weight / WEIGHT_ONE);
    buffer_add_u64(out, whole);
    print_fraction(out, weight - weight_of(whole));
}

static void print_group(struct buffer *out, unsigned group)
{
    buffer_add_byte(out, ',');
    for (unsigned place = 100; place; place /= 10)
        buffer_add_byte(out, (char)('0' + group / place % 10));
}

void weight_print_grouped(struct buffer *out, weight_t weight)
{
    uint64_t whole = (uint64_t)(weight / WEIGHT_ONE);
    uint64_t group = 1;
    while (whole / group >= 1000)
        group *= 1000;

    buffer_add_u64(out, whole / group);
    while ((group /= 1000))
        print_group(out, (unsigned)(whole / group % 1000));
    print_fraction(out, weight - weight_of(whole));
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
