#include "collapse/perf/resolve/time_ranges.h"

#include "common/profile/clock.h"

#define WHOLE ((uint64_t)(100 * NS_PER_SECOND))

/* An empty text is 0. */
static bool parse_billionths(struct str text, uint64_t *value)
{
    int64_t number = 0;
    bool is_number = !text.len || time_parse_seconds(text, &number);
    *value = (uint64_t)number;
    return is_number;
}

static bool parse_percentage(struct str text, uint64_t *value)
{
    return str_eat_suffix(&text, STR("%")) && text.len && parse_billionths(text, value);
}

/* "1894.25,1895", "1894.25," or ",1895". As in perf, an end of 0 is open too. */
static bool parse_times(struct str text, struct time_range *range)
{
    if (!parse_billionths(str_take_until(&text, ','), &range->start) ||
        !parse_billionths(text, &range->end))
        return false;
    range->end = range->end ? range->end : UINT64_MAX;
    return true;
}

/* "30%-40%", or "10%/4" for the fourth tenth, or "10%" for the first */
static bool parse_percentages(struct str text, struct time_range *range)
{
    if (str_contains(text, STR("-")))
        return parse_percentage(str_take_until(&text, '-'), &range->start) &&
               parse_percentage(text, &range->end) && range->end <= WHOLE;

    uint64_t size = 0;
    uint64_t number = 1;
    if (!parse_percentage(str_take_until(&text, '/'), &size) ||
        (text.len && !str_to_u64(text, &number)) || !size || !number || number > WHOLE / size)
        return false;
    *range = (struct time_range){size * (number - 1), size * number};
    return true;
}

bool time_ranges_set(void *field, const char *value, struct buffer *error)
{
    struct time_ranges *ranges = field;
    struct str rest = str_trim(str_from(value));
    ranges->list.count = 0;
    ranges->are_percentages = str_contains(rest, STR("%"));
    while (rest.len) {
        struct time_range range = {0};
        bool is_valid = ranges->are_percentages
                            ? parse_percentages(str_trim(str_take_until(&rest, ',')), &range)
                            : parse_times(str_take_word(&rest), &range);
        if (!is_valid || range.start > range.end) {
            buffer_add(error, STR("give START,END in seconds, as perf script prints them, START "
                                  "first; or a part of the recording, such as 10%/2 or 30%-40%"));
            return false;
        }
        array_push(&ranges->list, range);
    }
    return true;
}

static uint64_t time_at(uint64_t percentage, uint64_t first, uint64_t last)
{
    return first + (uint64_t)((double)(last - first) * (double)percentage / WHOLE + 0.5);
}

/* A part ends just before the next one starts, so that no sample is in both. */
struct time_ranges time_ranges_resolve(const struct time_ranges *ranges, uint64_t first,
                                       uint64_t last)
{
    struct time_ranges times = {0};
    array_for_each(given, &ranges->list) {
        struct time_range range = *given;
        if (ranges->are_percentages) {
            range.start = time_at(given->start, first, last);
            range.end = time_at(given->end, first, last);
            range.end -= range.end > range.start && range.end != last;
        }
        array_push(&times.list, range);
    }
    return times;
}

bool time_ranges_have(const struct time_ranges *ranges, uint64_t time)
{
    array_for_each(range, &ranges->list) {
        if (time >= range->start && time <= range->end)
            return true;
    }
    return !time || !ranges->list.count;
}
