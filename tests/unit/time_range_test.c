#include "tests/unit/support.h"

#include "common/profile/time_range.h"

#define SECONDS(n) ((int64_t)((n)*1000) * 1000000)
#define MARCH_1_2026 SECONDS(1772323200LL)

static bool is_refused(const char *text)
{
    struct time_bound bound;
    struct buffer error = {0};
    bool is_taken = time_bound_parse(str_from(text), &bound, &error) ||
                    time_bound_set_for_log(&bound, text, &error);
    buffer_deinit(&error);
    return !is_taken;
}

TEST(a_bound_means_a_time_in_the_profile)
{
    static const struct {
        const char *text;
        int64_t after_start;
    } bounds[] = {
        {"1772323201.5", SECONDS(1.5)},
        {"+250ms", SECONDS(0.25)},
        {"+2m", SECONDS(120)},
        {"+2min", SECONDS(120)},
        {"-10s", SECONDS(990)},
        {"40%", SECONDS(400)},
        {"2026-03-01", 0},
        {"2026-03-01 0:05", SECONDS(300)},
        {"2026-03-01T00:05:09.25Z", SECONDS(309.25)},
        {"2026-03-01 00:05 UTC", SECONDS(300)},
        {"2026-03-01 01:05+01", SECONDS(300)},
        {"2026-02-28 19:05 -0500", SECONDS(300)},
        {"Mar 1 00:05", SECONDS(300)},
        {"--03-01T00:05:00", SECONDS(300)},
        {"Sun Mar  1 00:05:00 2026", SECONDS(300)},
    };
    struct interval extent = {MARCH_1_2026, MARCH_1_2026 + SECONDS(1000)};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        struct time_bound bound;
        struct buffer error = {0};
        if (!time_bound_parse(str_from(bounds[i].text), &bound, &error) ||
            time_bound_resolve(bound, extent) != extent.start + bounds[i].after_start)
            fail_msg("%s", bounds[i].text);
    }
}

TEST(a_bound_that_is_read_only_in_part_is_refused)
{
    const char *texts[] = {"",
                           "yesterday",
                           "2026-02-30",
                           "2026-03-01 25:00",
                           "2:05 pm",
                           "Feb 30",
                           "1969-03-01",
                           "101%",
                           "+2kb",
                           "2026-03-01 14:05 CET",
                           "Foo 1 14:05",
                           "yesterday 14:05"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!is_refused(texts[i]))
            fail_msg("%s", texts[i]);
    }
}

static enum range_verdict check(const char *since, const char *until, const char *logged)
{
    struct time_range range = {0};
    struct buffer error = {0};
    struct date date;
    assert_true(!since || time_bound_set_for_log(&range.since, since, &error));
    assert_true(!until || time_bound_set_for_log(&range.until, until, &error));
    assert_true(date_parse(str_from(logged), &date));
    return time_range_check(&range, NO_TIME, date);
}

TEST(times_of_day_may_cross_midnight)
{
    assert_int_equal(check("23:00", "01:00", "Mar 1 23:00"), RANGE_INSIDE);
    assert_int_equal(check("23:00", "01:00", "Mar 2 00:59"), RANGE_INSIDE);
    assert_int_equal(check("23:00", "01:00", "Mar 2 01:00"), RANGE_OUTSIDE);
    assert_int_equal(check("23:00", "01:00", "Mar 2 22:59"), RANGE_OUTSIDE);
    assert_int_equal(check("01:00", "23:00", "Mar 2 22:59"), RANGE_INSIDE);
    assert_int_equal(check("23:00", "01:00", "2026-03-02 01:30+01:00"), RANGE_INSIDE);
    assert_int_equal(check("23:00+01:00", "01:00+01:00", "2026-03-02 01:30+01:00"), RANGE_OUTSIDE);
}

TEST(a_missing_year_is_that_nearest_to_the_other_date)
{
    assert_int_equal(check("Dec 30", "Jan 3", "Jan 1 10:00"), RANGE_INSIDE);
    assert_int_equal(check("Feb 29", "Mar 1", "Feb 29 10:00"), RANGE_INSIDE);
    assert_int_equal(check("Feb 29", "Mar 1", "Mar 1 10:00"), RANGE_OUTSIDE);
    assert_int_equal(check("2024-02-29", "2024-03-01", "Feb 29 10:00"), RANGE_INSIDE);
    assert_int_equal(check("Mar 1", NULL, "2019-02-28 10:00"), RANGE_OUTSIDE);
}

TEST(seconds_are_an_uptime_unless_they_can_only_be_a_date)
{
    assert_int_equal(check("3600", NULL, "Mar 1 10:00"), RANGE_NEEDS_UPTIME);
    assert_int_equal(check("1772323200", NULL, "2026-03-01 00:00"), RANGE_INSIDE);
    assert_int_equal(check(NULL, "1772323200", "2026-03-01 00:00"), RANGE_OUTSIDE);
    assert_int_equal(check("Mar 1", NULL, "10:00"), RANGE_NEEDS_DATE);
}

static bool list_has(const char *text, int64_t time)
{
    struct time_list given = {0};
    struct buffer error = {0};
    assert_true(time_list_set(&given, text, &error));
    struct time_list list = time_list_resolve(&given, (struct interval){1000, 2000});
    bool has = time_list_has(&list, time);
    array_deinit(&given.intervals);
    array_deinit(&list.intervals);
    return has;
}

TEST(perfs_times_include_their_end_and_its_parts_share_nothing)
{
    assert_true(list_has("1,2", SECONDS(2)));
    assert_false(list_has("1,2 3,", SECONDS(2) + 1));
    assert_true(list_has("1,2 3,", SECONDS(9)));
    assert_true(list_has("10%/2", 1100));
    assert_false(list_has("10%/2", 1200));
    assert_true(list_has("10%,90%-100%", 2000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_means_a_time_in_the_profile),
        cmocka_unit_test(a_bound_that_is_read_only_in_part_is_refused),
        cmocka_unit_test(times_of_day_may_cross_midnight),
        cmocka_unit_test(a_missing_year_is_that_nearest_to_the_other_date),
        cmocka_unit_test(seconds_are_an_uptime_unless_they_can_only_be_a_date),
        cmocka_unit_test(perfs_times_include_their_end_and_its_parts_share_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
