#include "common/profile/time_range.h"

#include "common/profile/units.h"

#define HUNDRED_PERCENT (100 * NS_PER_SECOND)

bool duration_parse(struct str text, int64_t *duration)
{
    int64_t number;
    if (!time_take_seconds(&text, &number))
        return false;
    const struct unit *unit = text.len ? unit_find(text) : &unit_table[UNIT_SECONDS];
    if (str_equal(text, STR("m"))) /* As sleep and timeout spell minutes. */
        unit = &unit_table[UNIT_MINUTES];
    if (!unit || unit->kind != UNIT_OF_TIME)
        return false;
    __int128 exact = (__int128)number * unit->size / NS_PER_SECOND;
    *duration = (int64_t)exact;
    return exact <= INT64_MAX;
}

static bool parse_percentage(struct str text, struct time_bound *bound)
{
    bound->kind = BOUND_PERCENT;
    return str_eat_suffix(&text, STR("%")) && time_parse_seconds(text, &bound->value) &&
           bound->value <= HUNDRED_PERCENT;
}

static bool parse_seconds(struct str text, struct time_bound *bound)
{
    if (str_eat_prefix(&text, STR("+")))
        bound->kind = BOUND_FROM_START;
    else
        bound->kind = str_eat_prefix(&text, STR("-")) ? BOUND_FROM_END : BOUND_SECONDS;
    return duration_parse(text, &bound->value);
}

static bool parse_bound(struct str text, struct time_bound *bound)
{
    *bound = (struct time_bound){0};
    text = str_trim(text);
    if (parse_percentage(text, bound) || parse_seconds(text, bound))
        return true;
    bool is_date = date_parse(text, &bound->date);
    bound->kind = bound->date.day ? BOUND_DATE : BOUND_TIME_OF_DAY;
    return is_date;
}

bool time_bound_parse(struct str text, struct time_bound *bound, struct buffer *error)
{
    if (parse_bound(text, bound) && bound->kind != BOUND_TIME_OF_DAY)
        return true;
    buffer_add(error, STR("wants seconds on the input's clock, +2.5s from the start, -10s from the "
                          "end, 40%, or a date such as '2026-03-01 14:05'"));
    return false;
}

int64_t time_bound_resolve(struct time_bound bound, struct interval extent)
{
    int64_t length = extent.end - extent.start;
    switch (bound.kind) {
    case BOUND_DATE:
        return date_to_time(bound.date, extent.start);
    case BOUND_FROM_START:
        return bound.value > length ? INT64_MAX : extent.start + bound.value;
    case BOUND_FROM_END:
        return extent.end - bound.value;
    case BOUND_PERCENT:
        /* The last sample lies at the very end, and "until 100%" must keep it. */
        if (bound.value == HUNDRED_PERCENT)
            return INT64_MAX;
        return extent.start + (int64_t)((__int128)length * bound.value / HUNDRED_PERCENT);
    default:
        return bound.value;
    }
}

/*
 * A range in a log.
 */

bool time_bound_set_for_log(void *field, const char *value, struct buffer *error)
{
    struct time_bound *bound = field;
    if (parse_bound(str_from(value), bound) &&
        (bound->kind == BOUND_SECONDS || time_bound_is_date(bound)))
        return true;
    buffer_add(error, STR("wants seconds of uptime, or a date such as '2026-03-01 14:05', "
                          "'Mar 1 14:05+01:00' or 14:05"));
    return false;
}

/* How long after midnight in the bound's zone the date is. */
static int64_t of_day_in_zone(struct date date, const struct time_bound *bound)
{
    int64_t shift = (int64_t)(bound->date.zone - date.zone) * 60 * NS_PER_SECOND;
    return (date.of_day + shift + 2 * NS_PER_DAY) % NS_PER_DAY;
}

/* Of the bound and the date, one that has no year takes the year that is nearest to the other. */
static bool is_before(const struct time_bound *bound, int64_t uptime, struct date date)
{
    if (!time_bound_is_date(bound))
        return uptime < bound->value;
    if (bound->kind == BOUND_TIME_OF_DAY)
        return of_day_in_zone(date, bound) < bound->date.of_day;
    if (bound->kind == BOUND_SECONDS)
        return date_to_time(date, bound->value) < bound->value;
    if (!date.year && !bound->date.year) /* A leap year has every day that either may name. */
        date.year = A_LEAP_YEAR;
    int64_t time = date_to_time(date, date_to_time(bound->date, NO_TIME));
    return time < date_to_time(bound->date, time);
}

static enum range_verdict check_clock(const struct time_bound *bound, int64_t uptime,
                                      struct date date)
{
    if (!time_bound_is_date(bound))
        return bound->kind && uptime == NO_TIME ? RANGE_NEEDS_UPTIME : RANGE_INSIDE;
    bool has_date = date.has_clock && (date.day || bound->kind == BOUND_TIME_OF_DAY);
    return has_date ? RANGE_INSIDE : RANGE_NEEDS_DATE;
}

enum range_verdict time_range_check(const struct time_range *range, int64_t uptime,
                                    struct date date)
{
    const struct time_bound *since = &range->since;
    const struct time_bound *until = &range->until;
    enum range_verdict verdict = check_clock(since, uptime, date);
    if (verdict == RANGE_INSIDE)
        verdict = check_clock(until, uptime, date);
    if (verdict != RANGE_INSIDE)
        return verdict;

    bool has_begun = !since->kind || !is_before(since, uptime, date);
    bool has_ended = until->kind && !is_before(until, uptime, date);
    bool is_daily = since->kind == BOUND_TIME_OF_DAY && until->kind == BOUND_TIME_OF_DAY;
    if (is_daily) {
        /* Counting from the start of the range makes midnight a time like any other. */
        int64_t start = since->date.of_day;
        has_begun = true;
        has_ended = (of_day_in_zone(date, since) - start + NS_PER_DAY) % NS_PER_DAY >=
                    (of_day_in_zone(until->date, since) - start + NS_PER_DAY) % NS_PER_DAY;
    }
    return has_begun && !has_ended ? RANGE_INSIDE : RANGE_OUTSIDE;
}

/*
 * perf's --time.
 */

/* "1894.25,1895", "1894.25," or ",1895". As in perf, the end is included, and 0 is no end. */
static bool parse_times(struct str text, struct interval *range)
{
    struct str start = str_take_until(&text, ',');
    if ((start.len && !time_parse_seconds(start, &range->start)) ||
        (text.len && !time_parse_seconds(text, &range->end)))
        return false;
    bool is_in_order = !range->end || range->start <= range->end;
    range->end = range->end ? range->end + 1 : INT64_MAX;
    return is_in_order;
}

/* "30%-40%", or "10%/4" for the fourth tenth, or "10%" for the first. */
static bool parse_percentages(struct str text, struct interval *range)
{
    struct time_bound first;
    struct time_bound second;
    if (str_contains(text, STR("-"))) {
        if (!parse_percentage(str_take_until(&text, '-'), &first) ||
            !parse_percentage(text, &second))
            return false;
        *range = (struct interval){first.value, second.value};
        return range->start <= range->end;
    }
    uint64_t number = 1;
    if (!parse_percentage(str_take_until(&text, '/'), &first) || !first.value ||
        (text.len && !str_to_u64(text, &number)) || !number ||
        number > (uint64_t)(HUNDRED_PERCENT / first.value))
        return false;
    *range = (struct interval){first.value * (int64_t)(number - 1), first.value * (int64_t)number};
    return true;
}

bool time_list_set(void *field, const char *value, struct buffer *error)
{
    struct time_list *list = field;
    struct str rest = str_trim(str_from(value));
    list->intervals.count = 0;
    list->is_in_percent = str_contains(rest, STR("%"));
    while (rest.len) {
        struct interval range = {0};
        if (list->is_in_percent ? !parse_percentages(str_trim(str_take_until(&rest, ',')), &range)
                                : !parse_times(str_take_word(&rest), &range)) {
            buffer_add(error, STR("give START,END in seconds, as perf script prints them, START "
                                  "first; or a part of the recording, such as 10%/2 or 30%-40%"));
            return false;
        }
        array_push(&list->intervals, range);
    }
    return true;
}

/* perf rounds to the nearest ns. */
static int64_t time_at(int64_t percentage, struct interval extent)
{
    __int128 scaled = (__int128)(extent.end - extent.start) * percentage;
    return extent.start + (int64_t)((scaled + HUNDRED_PERCENT / 2) / HUNDRED_PERCENT);
}

struct time_list time_list_resolve(const struct time_list *list, struct interval extent)
{
    struct time_list times = {0};
    array_for_each(given, &list->intervals) {
        struct interval range = *given;
        if (list->is_in_percent) {
            range = (struct interval){time_at(given->start, extent), time_at(given->end, extent)};
            bool includes_end = range.end == range.start || range.end == extent.end;
            range.end += includes_end && range.end < INT64_MAX;
        }
        array_push(&times.intervals, range);
    }
    return times;
}

bool time_list_has(const struct time_list *list, int64_t time)
{
    array_for_each(range, &list->intervals) {
        if (time >= range->start && time < range->end)
            return true;
    }
    return !time || !list->intervals.count;
}
