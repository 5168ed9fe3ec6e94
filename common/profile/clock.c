#include "common/profile/clock.h"

#include "common/profile/weight.h"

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
    decimal_print(out, (uint64_t)(time / NS_PER_SECOND), (uint64_t)(time % NS_PER_SECOND));
}
