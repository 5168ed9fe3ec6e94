#include "common/profile/clock.h"

#define MAX_SECONDS (INT64_MAX / NS_PER_SECOND - 1)
#define DECIMALS 9

bool time_take_seconds(struct str *text, int64_t *time)
{
    uint64_t seconds;
    if (!str_to_u64(str_take_while(text, is_digit), &seconds) || seconds > MAX_SECONDS)
        return false;
    static const int64_t units[DECIMALS] = {100000000, 10000000, 1000000, 100000, 10000,
                                            1000,      100,      10,      1};
    struct str digits = str_eat_prefix(text, STR(".")) ? str_take_while(text, is_digit) : STR("");
    int64_t fraction = 0;
    for (size_t i = 0; i < digits.len && i < DECIMALS; i++)
        fraction += (digits.data[i] - '0') * units[i];
    *time = (int64_t)seconds * NS_PER_SECOND + fraction;
    return true;
}

bool time_parse_seconds(struct str text, int64_t *time)
{
    return time_take_seconds(&text, time) && !text.len;
}

void time_print_seconds(struct buffer *out, int64_t time)
{
    buffer_add_u64(out, (uint64_t)(time / NS_PER_SECOND));
    int64_t fraction = time % NS_PER_SECOND;
    if (!fraction)
        return;

    /* The leading 1 keeps the zeros after the point, and then gives its place to the point. */
    size_t point = out->len;
    buffer_add_u64(out, (uint64_t)(NS_PER_SECOND + fraction));
    out->data[point] = '.';
    while (out->data[out->len - 1] == '0')
        out->len--;
}
