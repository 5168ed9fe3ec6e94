#include "common/profile/clock.h"

#define MAX_SECONDS (INT64_MAX / NS_PER_SECOND - 1)
#define DECIMALS 9

bool time_take_seconds(struct str *text, int64_t *time)
{
    struct str rest = *text;
    int64_t seconds = 0;
    for (; is_digit(str_first(rest)) && seconds <= MAX_SECONDS; rest.data++, rest.len--)
        seconds = 10 * seconds + (*rest.data - '0');
    if (rest.len == text->len || seconds > MAX_SECONDS)
        return false;
    static const int64_t units[DECIMALS] = {100000000, 10000000, 1000000, 100000, 10000,
                                            1000,      100,      10,      1};
    int64_t fraction = 0;
    if (str_eat_prefix(&rest, STR("."))) {
        for (size_t i = 0; is_digit(str_first(rest)); i++, rest.data++, rest.len--)
            fraction += i < DECIMALS ? (*rest.data - '0') * units[i] : 0;
    }
    *text = rest;
    *time = seconds * NS_PER_SECOND + fraction;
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
