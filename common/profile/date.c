#include "common/profile/date.h"

#include <time.h>

#include "common/base/memory.h"

/* Times in ns end in 2262. */
#define FIRST_YEAR 1970
#define LAST_YEAR 2260

#define YEAR "(?<year>\\d{4})\\b"
#define CLOCK                                                                                      \
    "(?<!\\d)(?<hour>[01]?\\d|2[0-3]):(?<minute>[0-5]\\d)"                                         \
    "(?::(?<second>[0-5]\\d|60)(?:[.,](?<fraction>\\d+))?)?"                                       \
    "(?<zone> ?(?:Z\\b|UTC|(?<sign>[+-])(?<hours>[01]\\d)(?::?(?<minutes>[0-5]\\d))?(?!\\d)))?"

/* What may stand before a date that is typed: a weekday, or the marks that date_print() adds. */
#define LEAD "^(?:[^\\s\\d]+ |--|T)?$"

static const char *const day_patterns[] = {
    /* The journal's seconds or microseconds since 1970. */
    "^(?<epoch>[0-6]\\d{9})\\.?(?<fraction>\\d*)",
    YEAR "-(?<month>\\d\\d)-(?<day>\\d\\d)",
    /* logcat's "07-14", our own "--07-14", and "7月 14". */
    "(?<![\\w.])(?<month>\\d\\d?)(?:-|月 +|월 +)(?<day>\\d\\d?)(?:[ T]|$)",
    /* "Dec 25", "Dec25", "Dec 25 2026 10:37:05", "Fri Dec 25 10:37:05 UTC 2026" */
    "(?<name>[^\\s\\d[>:]{3,}) *(?<day>\\d\\d?)(?: |$)(?:(?:[\\d:.]+ (?:[A-Z]+ )?)?" YEAR ")?",
};

/* How the months' names start in English and in the commonest languages of journals. */
static const char *const month_names[] = {
    "jan|ene|gen|sty|янв",
    "feb|fév|fev|lut|фев",
    "mar|mär|már|mrt|мар",
    "apr|avr|abr|ápr|kwi|апр",
    "may|mai|mag|mei|maj|máj|ма",
    "jun|juin|giu|jún|cze|июн",
    "jul|juil|lug|júl|lip|июл",
    "aug|aoû|ago|sie|авг",
    "sep|set|sze|wrz|сен",
    "oct|okt|ott|out|paź|окт",
    "nov|lis|ноя",
    "dec|dez|déc|dic|gru|дек",
};

void date_reader_init(struct date_reader *reader)
{
    *reader = (struct date_reader){.clock = pattern_builtin(CLOCK)};
    for (size_t i = 0; i < COUNT_OF(day_patterns); i++)
        pattern_table_add(&reader->days, day_patterns[i], NULL);
}

void date_reader_deinit(struct date_reader *reader)
{
    pattern_table_deinit(&reader->days);
    pattern_destroy(reader->clock);
}

/* 0 if the group is absent. */
static int number_of(const struct pattern *pattern, const char *group)
{
    uint64_t number;
    return str_to_u64(pattern_named(pattern, group), &number) ? (int)number : 0;
}

static int64_t fraction_of(const struct pattern *pattern)
{
    struct str digits = pattern_named(pattern, "fraction");
    int64_t ns = 0;
    for (size_t i = 0; i < 9; i++)
        ns = ns * 10 + (i < digits.len ? digits.data[i] - '0' : 0);
    return ns;
}

/* 0 for an unknown name. */
static int month_of(struct str name)
{
    for (int month = 1; month <= 12; month++) {
        for (struct str starts = str_from(month_names[month - 1]); starts.len;) {
            struct str start = str_take_until(&starts, '|');
            if (name.len >= start.len && strncasecmp(name.data, start.data, start.len) == 0)
                return month;
        }
    }
    return 0;
}

static struct tm utc_fields(int64_t seconds)
{
    struct tm fields;
    gmtime_r(&(time_t){seconds}, &fields);
    return fields;
}

static struct date date_of_epoch(const struct pattern *match)
{
    uint64_t seconds = 0;
    str_to_u64(pattern_named(match, "epoch"), &seconds);
    struct tm fields = utc_fields((int64_t)seconds);
    return (struct date){
        .year = fields.tm_year + 1900,
        .month = fields.tm_mon + 1,
        .day = fields.tm_mday,
        .has_clock = true,
        .has_zone = true,
        .of_day = (int64_t)(seconds % 86400) * NS_PER_SECOND + fraction_of(match),
    };
}

static struct date day_of(const struct pattern *match)
{
    struct str name = pattern_named(match, "name");
    struct date date = {.year = number_of(match, "year"),
                        .month = name.len ? month_of(name) : number_of(match, "month"),
                        .day = number_of(match, "day")};
    if (date.year < FIRST_YEAR || date.year > LAST_YEAR)
        date.year = 0;
    bool is_valid = date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= 31;
    return is_valid ? date : (struct date){0};
}

static void read_clock(struct date *date, const struct pattern *clock)
{
    int seconds = number_of(clock, "hour") * 3600 + number_of(clock, "minute") * 60 +
                  number_of(clock, "second");
    int zone = number_of(clock, "hours") * 60 + number_of(clock, "minutes");
    date->has_clock = true;
    date->of_day = seconds * NS_PER_SECOND + fraction_of(clock);
    date->has_zone = pattern_named(clock, "zone").len;
    date->zone = str_first(pattern_named(clock, "sign")) == '-' ? -zone : zone;
}

struct date date_reader_read(struct date_reader *reader, struct str text)
{
    size_t row;
    const struct pattern *day = pattern_table_match(&reader->days, ALL_ROWS, text, &row);
    if (day && pattern_named(day, "epoch").len)
        return date_of_epoch(day);
    struct date date = day ? day_of(day) : (struct date){0};
    if (pattern_match(reader->clock, text))
        read_clock(&date, reader->clock);
    return date;
}

/* Widens `span` to take in what the pattern has matched. */
static void cover_match(struct interval *span, struct str text, const struct pattern *match)
{
    struct str matched = pattern_group(match, 0);
    int64_t start = matched.data - text.data;
    int64_t end = start + (int64_t)matched.len;
    span->start = start < span->start ? start : span->start;
    span->end = end > span->end ? end : span->end;
}

/* Whether the patterns leave nothing unread: "25:00" and "2:05 pm" must not pass for a time. */
static bool is_all_read(struct date_reader *reader, struct str text, struct date date)
{
    struct interval span = {(int64_t)text.len, 0};
    size_t row;
    const struct pattern *day = pattern_table_match(&reader->days, ALL_ROWS, text, &row);
    if (day && (!date.day || (pattern_named(day, "year").len && !date.year)))
        return false;
    if (day)
        cover_match(&span, text, day);
    if (pattern_match(reader->clock, text))
        cover_match(&span, text, reader->clock);

    struct pattern *lead = pattern_builtin(LEAD);
    struct str before = str_head(text, (size_t)span.start);
    bool has_known_lead = pattern_match(lead, before) && (day || before.len <= 1);
    pattern_destroy(lead);
    return has_known_lead && span.end == (int64_t)text.len;
}

bool date_parse(struct str text, struct date *date)
{
    struct date_reader reader;
    date_reader_init(&reader);
    *date = date_reader_read(&reader, text);
    bool is_whole = is_all_read(&reader, text, *date);
    date_reader_deinit(&reader);
    if (!date->day)
        return is_whole && date->has_clock;
    return is_whole && date_exists_in(*date, date->year ? date->year : A_LEAP_YEAR);
}

static void print_clock(struct buffer *out, struct date date)
{
    int seconds = (int)(date.of_day / NS_PER_SECOND);
    int micros = (int)(date.of_day % NS_PER_SECOND / 1000);
    buffer_printf(out, "T%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (micros)
        buffer_printf(out, ".%06d", micros);
    if (date.has_zone)
        buffer_printf(out, "%c%02d:%02d", date.zone < 0 ? '-' : '+', abs(date.zone) / 60,
                      abs(date.zone) % 60);
}

void date_print(struct buffer *out, struct date date)
{
    if (date.year)
        buffer_printf(out, "%d-%02d-%02d", date.year, date.month, date.day);
    else if (date.day)
        buffer_printf(out, "--%02d-%02d", date.month, date.day);
    if (date.has_clock)
        print_clock(out, date);
}

bool date_exists_in(struct date date, int year)
{
    /* timegm() moves a day that does not exist into the next month. */
    struct tm fields = {.tm_year = year - 1900, .tm_mon = date.month - 1, .tm_mday = date.day};
    timegm(&fields);
    return fields.tm_mday == date.day;
}

int64_t date_in_year(struct date date, int year)
{
    year = year < FIRST_YEAR ? FIRST_YEAR : year;
    struct tm fields = {.tm_year = (year > LAST_YEAR ? LAST_YEAR : year) - 1900,
                        .tm_mon = date.month - 1,
                        .tm_mday = date.day,
                        .tm_min = -date.zone};
    return timegm(&fields) * NS_PER_SECOND + date.of_day;
}

int date_nearest_year(struct date date, int64_t near)
{
    if (near == NO_TIME) /* The date's zone may be a day ahead. */
        near = time(NULL) * NS_PER_SECOND + NS_PER_DAY - HALF_A_YEAR;
    int year = utc_fields(near / NS_PER_SECOND).tm_year + 1900;
    int64_t in_year = date_in_year(date, year);
    if (in_year - HALF_A_YEAR > near)
        return year - 1;
    return in_year + HALF_A_YEAR < near ? year + 1 : year;
}

int64_t date_to_time(struct date date, int64_t near)
{
    return date_in_year(date, date.year ? date.year : date_nearest_year(date, near));
}
