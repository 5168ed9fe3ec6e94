#include "collapse/kernel/assemble/history.h"

#include "collapse/kernel/unwrap/wrapper.h"

#define A_YEAR (365 * NS_PER_DAY)

/* Rotated files, and the logs of several hosts, are taken to lie this close together. */
#define MAX_DISORDER (31 * NS_PER_DAY)

/* Summer time and a corrected clock set the dates in a log back by less than this. */
#define MAX_CLOCK_STEP (NS_PER_DAY / 12)

struct log_date year_guess_add(struct year_guess *guess, struct date date, uint64_t origin)
{
    if (date.year || !date.day)
        return (struct log_date){date, date.year};

    /* A short step over today's day looks like a step of nearly a year the other way. */
    int year = date_nearest_year(date, NO_TIME);
    int64_t time = date_in_year(date, year);
    int64_t step = guess->last_time ? time - guess->last_time : 0;
    if (step + A_YEAR < (origin == guess->last_origin ? HALF_A_YEAR : MAX_DISORDER))
        guess->crossings++;
    else if (step - A_YEAR > -MAX_DISORDER)
        guess->crossings--;
    if (guess->max_crossings < guess->crossings)
        guess->max_crossings = guess->crossings;
    guess->last_time = time;
    guess->last_origin = origin;

    struct log_date draft = {date, year + guess->crossings};
    if (date.month == 2 && date.day == 29)
        guess->leap_day = draft;
    return draft;
}

int64_t year_guess_time(const struct year_guess *guess, struct log_date date)
{
    if (date.printed.year)
        return date_in_year(date.printed, date.printed.year);
    const struct log_date *leap_day = &guess->leap_day;
    int years_back = guess->max_crossings;
    while (leap_day->draft_year &&
           !date_exists_in(leap_day->printed, leap_day->draft_year - years_back))
        years_back++;
    return date_in_year(date.printed, date.draft_year - years_back);
}

/* A machine with no battery starts its clock in 1970. */
static bool is_dated(const struct log_period *period)
{
    return period->date.printed.day && period->date.printed.year != 1970;
}

/* The date falls back where files were joined newest first, as by `zcat -f kern.log*`. */
static bool falls_back(const struct log_period *last, const struct log_period *line)
{
    if (!is_dated(last) || !is_dated(line))
        return false;
    if (line->date.draft_year != last->date.draft_year)
        return line->date.draft_year < last->date.draft_year;
    return date_in_year(line->date.printed, A_LEAP_YEAR) + MAX_CLOCK_STEP <
           date_in_year(last->date.printed, A_LEAP_YEAR);
}

/* The last period if it is of this file and boot, or else NULL. */
static struct log_period *open_period(const struct history *history, uint32_t input, uint64_t boot)
{
    struct log_period *last = history->periods.count ? &array_last(&history->periods) : NULL;
    return last && last->input == input && last->boot == boot ? last : NULL;
}

void history_add(struct history *history, struct log_period line)
{
    line.last_uptime = line.dated_uptime = line.first_uptime;
    struct log_period *last = open_period(history, line.input, line.boot);
    if (!last || falls_back(last, &line)) {
        array_push(&history->periods, line);
        return;
    }
    last->begins_boot |= line.begins_boot;
    if (line.release != NO_NAME)
        last->release = line.release;
    if (line.date.printed.day)
        last->date = line.date;
    if (!last->first_uptime)
        last->first_uptime = line.first_uptime;
    if (line.last_uptime)
        last->last_uptime = last->dated_uptime = line.last_uptime;
}

/* Reading every date is slow, so a date is asked for each time that the uptime has doubled. */
bool history_add_uptime(struct history *history, uint32_t input, uint64_t boot, int64_t uptime)
{
    struct log_period *last = open_period(history, input, boot);
    if (!last || uptime > 2 * last->dated_uptime)
        return false;
    last->last_uptime = uptime;
    return true;
}

bool releases_differ(const struct sink *sink, name_id a, name_id b)
{
    return a != NO_NAME && b != NO_NAME &&
           !str_starts_with(sink_text(sink, a), sink_text(sink, b)) &&
           !str_starts_with(sink_text(sink, b), sink_text(sink, a));
}

/* A period, with what sorting needs. */
struct dated_period {
    int64_t time;
    struct log_period *period;
    uint64_t boots_begun; /* since the period before it in the input */
};

static int by_time(const void *left, const void *right)
{
    const struct dated_period *a = left;
    const struct dated_period *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->period > b->period) - (a->period < b->period);
}

/* A period stays behind the one before it in the input, unless its date says otherwise. */
static struct dated_period date_period(struct log_period *period, const struct dated_period *before,
                                       const struct year_guess *years)
{
    int64_t time = is_dated(period) ? year_guess_time(years, period->date) : NO_TIME;
    if (!before)
        return (struct dated_period){time, period, 0};
    bool stays = period->input == before->period->input &&
                 (period->is_in_order || time + MAX_CLOCK_STEP > before->time);
    if (time == NO_TIME || (stays && time < before->time))
        time = before->time;
    return (struct dated_period){time, period, period->boot - before->period->boot};
}

/* How many boots begin between two periods that are neighbours in time. */
static uint64_t boots_between(const struct log_period *earlier, const struct dated_period *later,
                              const struct sink *sink)
{
    const struct log_period *period = later->period;
    if (period == earlier + 1)
        return later->boots_begun;
    return period->begins_boot || releases_differ(sink, earlier->release, period->release) ||
           (period->first_uptime && earlier->last_uptime - period->first_uptime > MAX_PAUSE);
}

bool history_number_boots(struct history *history, const struct year_guess *years,
                          const struct sink *sink, uint64_t boot)
{
    size_t count = history->periods.count;
    if (!count)
        return false;
    struct dated_period *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = date_period(&history->periods.items[i], i ? &sorted[i - 1] : NULL, years);
    qsort(sorted, count, sizeof *sorted, by_time);

    uint64_t silent_boots = boot - array_last(&history->periods).boot;
    uint64_t number = history->periods.items[0].boot;
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        number += i ? boots_between(sorted[i - 1].period, &sorted[i], sink) : 0;
        has_changed |= sorted[i].period->boot != number;
        sorted[i].period->boot = number;
    }
    history->last_boot = number + silent_boots;
    free(sorted);
    return has_changed;
}
