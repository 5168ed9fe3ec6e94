#include "collapse/kernel/assemble/host.h"

#define A_YEAR (365 * NS_PER_DAY)

/* Rotated files, and the logs of several hosts, are taken to lie this close together. */
#define MAX_DISORDER (31 * NS_PER_DAY)

/* Summer time and a corrected clock set the dates in a log back by less than this. */
#define MAX_CLOCK_STEP (NS_PER_DAY / 12)

void assembly_init(struct assembly *assembly, const struct kernel_settings *settings,
                   struct sink *sink)
{
    *assembly =
        (struct assembly){.settings = settings, .sink = sink, .unwrapper = unwrapper_create()};
    assembly->counts_boots = settings->list == LIST_LONG || settings->boot.is_given;
    assembly->needs_dates = assembly->counts_boots || sink_keeps_times(sink) ||
                            settings->range.since.kind || settings->range.until.kind;
    recent_lines_init(&assembly->recent, assembly->unwrapper);
    date_reader_init(&assembly->dates);
}

void assembly_deinit(struct assembly *assembly)
{
    array_for_each(trace, &assembly->finished)
        call_trace_destroy(*trace);
    array_deinit(&assembly->finished);
    date_reader_deinit(&assembly->dates);
    recent_lines_deinit(&assembly->recent);
    unwrapper_destroy(assembly->unwrapper);
}

void log_host_begin_boot(struct log_host *host)
{
    host->boot++;
    host->seconds_up = 0;
    host->has_run = host->is_in_panic = host->is_in_rcu_report = false;
    host->release = host->boot_release = NO_NAME;
    host->time = (struct log_time){NO_TIME, NO_TIME};
}

struct log_date log_host_read_date(struct log_host *host, const struct log_line *line)
{
    struct assembly *assembly = host->assembly;
    struct year_guess *guess = &assembly->years;
    struct date date = date_reader_read(&assembly->dates, line->date);
    if (date.year || !date.day)
        return (struct log_date){date, date.year};

    /* A short step over today's day looks like a step of nearly a year the other way. */
    uint64_t origin = (uint64_t)assembly->sink->at.input << 32 | host->name;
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
static struct log_period *open_period(const struct log_host *host)
{
    struct log_period *last = host->periods.count ? &array_last(&host->periods) : NULL;
    uint32_t input = host->assembly->sink->at.input;
    return last && last->input == input && last->boot == host->boot ? last : NULL;
}

/* The line extends the last period, or else starts a new one. */
static void add_to_periods(struct log_host *host, const struct log_line *line, enum line_role role,
                           name_id release)
{
    struct log_period own = {.input = host->assembly->sink->at.input,
                             .boot = host->boot,
                             .is_in_order = host->is_after_journal_boot,
                             .release = NO_NAME};
    if (role != ROLE_FRAME) /* Most lines of a report are frames, and their dates add nothing. */
        own.date = log_host_read_date(host, line);
    if (!open_period(host) || falls_back(open_period(host), &own))
        array_push(&host->periods, own);

    struct log_period *last = &array_last(&host->periods);
    int64_t uptime = line->time.uptime / NS_PER_SECOND;
    last->begins_boot |= role == ROLE_BOOT || host->is_after_journal_boot;
    host->is_after_journal_boot = false;
    if (release != NO_NAME)
        last->release = release;
    if (own.date.printed.day)
        last->date = own.date;
    if (!last->first_uptime)
        last->first_uptime = uptime;
    if (uptime)
        last->last_uptime = last->dated_uptime = uptime;
}

void log_host_read_uptime(struct log_host *host, struct str text, int64_t seconds)
{
    if (host->seconds_up - seconds > MAX_PAUSE)
        log_host_begin_boot(host);
    host->seconds_up = seconds;
    if (!host->assembly->counts_boots)
        return;

    /* Reading every date is slow, so one is read each time that the uptime has doubled. */
    struct log_period *last = open_period(host);
    struct log_line line;
    if (last && seconds <= 2 * last->dated_uptime)
        last->last_uptime = seconds;
    else if (unwrapper_strip(host->assembly->unwrapper, text, &line))
        add_to_periods(host, &line, ROLE_NONE, NO_NAME);
}

/* False if either is NO_NAME, or is the start of the other, as from a line that was cut. */
static bool releases_differ(const struct sink *sink, name_id a, name_id b)
{
    return a != NO_NAME && b != NO_NAME &&
           !str_starts_with(sink_text(sink, a), sink_text(sink, b)) &&
           !str_starts_with(sink_text(sink, b), sink_text(sink, a));
}

void log_host_read(struct log_host *host, const struct log_match *match)
{
    struct sink *sink = host->assembly->sink;
    const struct log_line *line = &match->line;
    name_id release = log_match_name(match, sink, "release");
    bool is_banner = match->rule->role == ROLE_BOOT;
    int64_t seconds_up =
        line->time.uptime == NO_TIME ? host->seconds_up : line->time.uptime / NS_PER_SECOND;
    if ((is_banner && host->has_run) || host->seconds_up - seconds_up > MAX_PAUSE ||
        log_time_is_new_boot(host->time, line->time))
        log_host_begin_boot(host);
    else if (releases_differ(sink, host->boot_release, release))
        host->boot++;
    if (line->time.uptime != NO_TIME)
        host->seconds_up = seconds_up;
    host->has_run |= is_banner || line->time.uptime != 0;

    if (match->rule->role == ROLE_HEADER && match->rule->kind == REPORT_PANIC)
        host->is_in_panic = true;
    if (match->rule->kind == REPORT_OOPS)
        host->oops_boot = host->boot;

    if (follows_pause(host->time, match))
        host->is_in_rcu_report = false;
    if (!line->is_bare)
        host->time = line->time;
    if (release != NO_NAME)
        host->release = host->boot_release = release;
    if (host->assembly->counts_boots)
        add_to_periods(host, line, match->rule->role, release);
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

bool log_host_number_boots(struct log_host *host)
{
    const struct assembly *assembly = host->assembly;
    size_t count = host->periods.count;
    if (!count)
        return false;
    struct dated_period *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] =
            date_period(&host->periods.items[i], i ? &sorted[i - 1] : NULL, &assembly->years);
    qsort(sorted, count, sizeof *sorted, by_time);

    uint64_t silent_boots = host->boot - array_last(&host->periods).boot;
    uint64_t number = host->periods.items[0].boot;
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        number += i ? boots_between(sorted[i - 1].period, &sorted[i], assembly->sink) : 0;
        has_changed |= sorted[i].period->boot != number;
        sorted[i].period->boot = number;
    }
    host->last_boot = number + silent_boots;
    free(sorted);
    return has_changed;
}
