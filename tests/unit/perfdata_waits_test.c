/* Waits from recordings that only BPF or a full buffer would bring about. */
#include "collapse/perf/file/parser.h"
#include "collapse/perf/stage/events.h"
#include "tests/unit/perfdata_made.h"
#include "tests/unit/support.h"

#define SHOP TASK(7, 7)
#define CLERK TASK(7, 8)

/* perf dates the sums of --off-cpu so that they sort last. */
#define TIME_OF_SUMS (UINT64_MAX << 32)

static const struct perfdata_settings plain = {0};
static const struct perfdata_settings off_cpu = {.sample.waiting.off_cpu = true};
static const struct perfdata_settings wall = {.sample.waiting.wall = true};

/* Of the last assert_gives(). */
static struct sink sink;

static void assert_gives(const struct perfdata_settings *settings, const struct buffer *made,
                         const char *expected)
{
    struct buffer damage = {0};
    sink_deinit(&sink);
    sink_init(&sink);
    format_parse_bytes(&perfdata_format, settings, &sink, buffer_str(made), &damage);
    assert_str(buffer_str(&sink.failure.text), "");
    assert_str(buffer_str(&damage), "");
    sink.tree.units.is_stated = false;
    assert_tree(&sink.tree, expected);
    buffer_deinit(&damage);
}

static struct buffer start_shop(uint64_t config, uint64_t fields, const char *name)
{
    struct buffer made = made_start((struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE, .config = config, .sample_type = fields});
    made_side_band(&made, RECORD_EVENT_UPDATE, 0, 0, WORDS(EVENT_UPDATE_NAME, 1), name);
    made_comm(&made, 0, SHOP, "shop");
    made_comm(&made, 0, CLERK, "clerk");
    made_mapping(&made, 0, 7, 0x1000, "/no/a");
    made_mapping(&made, 0, 7, 0x2000, "/no/b");
    return made;
}

TEST(the_older_off_cpu_has_sums_as_periods)
{
    struct buffer made = start_shop(PERF_COUNT_SW_BPF_OUTPUT, MADE_FIELDS, "offcpu-time");
    made_record(&made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                WORDS(CLERK, TIME_OF_SUMS, 900, 3, PERF_CONTEXT_USER, 0x2010, 0x1010));
    assert_gives(&plain, &made, "clerk;[a];[b] 900\n");
    assert_gives(&off_cpu, &made, "clerk;[a];[b];[blocked] 900\n");
    buffer_deinit(&made);
}

/* The sample itself is of whichever task left the CPU. */
static void add_raw_wait(struct buffer *made, uint64_t time, uint64_t task, uint64_t length,
                         uint64_t address)
{
    struct str wait = WORDS(task, length, 2, PERF_CONTEXT_USER, address, 0);
    uint32_t padding = 0;
    uint32_t size = (uint32_t)(wait.len + sizeof padding);
    struct buffer body = {0};
    buffer_add(&body, WORDS(TASK(99, 99), time, 1));
    buffer_add(&body, KEY_OF(size));
    buffer_add(&body, wait);
    buffer_add(&body, KEY_OF(padding));
    made_record(made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, buffer_str(&body));
    buffer_deinit(&body);
}

TEST(the_newer_off_cpu_has_the_wait_in_the_raw_field_with_its_ids_in_either_order)
{
    uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
    struct buffer made = start_shop(PERF_COUNT_SW_BPF_OUTPUT, fields, "offcpu-time");
    add_raw_wait(&made, 1000, TASK(8, 7), 600, 0x1010);
    add_raw_wait(&made, 2000, SHOP, 700, 0x1010);
    add_raw_wait(&made, TIME_OF_SUMS, CLERK, 50, 0x2010);
    assert_gives(&plain, &made, "clerk;[a] 600\nclerk;[b] 50\nshop;[a] 700\n");
    assert_gives(&off_cpu, &made,
                 "clerk;[a];[blocked] 600\nclerk;[b];[blocked] 50\nshop;[a];[blocked] 700\n");
    buffer_deinit(&made);
}

static void add_switch(struct buffer *made, uint64_t time, uint64_t task, uint16_t misc)
{
    made_record(made, PERF_RECORD_SWITCH, misc, WORDS(task, time));
}

static void add_wait(struct buffer *made, uint64_t start, uint64_t address, uint16_t misc)
{
    made_sample(made, start, SHOP, WORDS(address));
    add_switch(made, start, SHOP, PERF_RECORD_MISC_SWITCH_OUT | misc);
}

TEST(a_listed_thread_that_never_runs_waits_throughout)
{
    struct buffer made = start_shop(PERF_COUNT_SW_CONTEXT_SWITCHES, MADE_FIELDS, "cs");
    add_wait(&made, 100, 0x1010, 0);
    add_switch(&made, 130, SHOP, 0);
    add_wait(&made, 135, 0x2010, PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    add_switch(&made, 150, SHOP, 0);
    assert_gives(&wall, &made,
                 "clerk;[unknown];[blocked] 50\nshop;[a];[blocked] 30\nshop;[b];[preempted] 15\n"
                 "shop;[unknown] 5\n");
    buffer_deinit(&made);
}

TEST(no_wait_reaches_across_lost_records)
{
    struct buffer made = start_shop(PERF_COUNT_SW_CONTEXT_SWITCHES, MADE_FIELDS, "cs");
    add_wait(&made, 100, 0x1010, 0);
    made_side_band(&made, PERF_RECORD_LOST, 0, 120, WORDS(1, 12), NULL);
    add_switch(&made, 130, SHOP, 0);
    add_wait(&made, 135, 0x2010, 0);
    add_switch(&made, 150, SHOP, 0);
    assert_gives(&off_cpu, &made, "shop;[b];[blocked] 15\n");
    assert_non_null(strstr(buffer_cstr(&sink.notes.remarks), "2 waits left out because records"));
    buffer_deinit(&made);
}

/* With no CPU among the fields, the ids tell the buffers apart: 1 and 2 write to different ones. */
TEST(no_wait_overlaps_the_silence_of_a_buffer_that_lost_records)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .sample_type = MADE_FIELDS | PERF_SAMPLE_IDENTIFIER};
    struct buffer made = made_start(event);
    made_event(&made, event, 2);
    made_record(&made, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, WORDS(SHOP, 100, 1));
    made_record(&made, PERF_RECORD_SWITCH, 0, WORDS(SHOP, 107, 1));
    made_record(&made, PERF_RECORD_SWITCH, 0, WORDS(CLERK, 110, 2));
    made_record(&made, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, WORDS(SHOP, 120, 1));
    made_record(&made, PERF_RECORD_SWITCH, 0, WORDS(SHOP, 150, 1));
    made_record(&made, PERF_RECORD_LOST, 0, WORDS(2, 12, CLERK, 161, 2));
    made_record(&made, PERF_RECORD_SWITCH, 0, WORDS(CLERK, 160, 2)); /* which brought the report */
    assert_gives(&off_cpu, &made, ":7;[unknown];[blocked] 7\n:8;[unknown];[blocked] 10\n");
    buffer_deinit(&made);
}

TEST(a_stack_that_a_poll_finds_in_its_own_stop_stands_for_the_short_waits_that_follow)
{
    struct buffer made = start_shop(PERF_COUNT_SW_DUMMY, MADE_FIELDS, WAIT_STACKS_EVENT);
    uint16_t preempted = PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    add_switch(&made, 100, SHOP, preempted);
    made_record(&made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                WORDS(SHOP, 101, 3000, 1, 0x1010));
    add_switch(&made, 110, SHOP, 0);
    add_switch(&made, 200, SHOP, PERF_RECORD_MISC_SWITCH_OUT);
    add_switch(&made, 240, SHOP, 0);
    add_switch(&made, 300, SHOP, preempted);
    add_switch(&made, 305, SHOP, 0);
    assert_gives(&off_cpu, &made,
                 "clerk;[unknown];[blocked] 205\nshop;[a];[blocked] 40\nshop;[a];[preempted] 10\n"
                 "shop;[unknown];[preempted] 5\n");
    buffer_deinit(&made);
}

TEST(the_same_chain_follows_a_new_mapping_and_a_new_name)
{
    struct buffer made = start_shop(PERF_COUNT_SW_CONTEXT_SWITCHES, MADE_FIELDS, "cs");
    for (uint64_t round = 1; round <= 4; round++) {
        add_wait(&made, 100 * round, 0x1010, 0);
        add_switch(&made, 101 * round, SHOP, 0);
        if (round == 2)
            made_mapping(&made, 250, 7, 0x1000, "/no/c");
        if (round == 3)
            made_comm(&made, 350, SHOP, "till");
    }
    assert_gives(&off_cpu, &made,
                 "clerk;[unknown];[blocked] 304\nshop;[a];[blocked] 3\nshop;[c];[blocked] 3\n"
                 "till;[c];[blocked] 4\n");
    buffer_deinit(&made);
}

TEST(a_chain_that_repeats_is_noted_each_time)
{
    struct buffer made = start_shop(PERF_COUNT_SW_CONTEXT_SWITCHES, MADE_FIELDS, "cs");
    for (uint64_t time = 1; time <= 30; time++) {
        made_sample(&made, time, SHOP, WORDS(PERF_CONTEXT_USER, 0x1010, (uint64_t)-5));
        made_sample(&made, time, SHOP, WORDS(PERF_CONTEXT_USER, 0x1010));
        made_sample(&made, time, SHOP, WORDS(PERF_CONTEXT_USER, 0x1010, 0x2010));
    }
    add_switch(&made, 31, SHOP, PERF_RECORD_MISC_SWITCH_OUT);
    assert_gives(&off_cpu, &made, "clerk;[unknown];[blocked] 30\n");
    assert_int_equal(count_noted(&sink, "broken call chain"), 30);
    assert_non_null(strstr(buffer_cstr(&sink.notes.remarks), "50% of the user stacks have no"));
    buffer_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_older_off_cpu_has_sums_as_periods),
        cmocka_unit_test(
            the_newer_off_cpu_has_the_wait_in_the_raw_field_with_its_ids_in_either_order),
        cmocka_unit_test(a_listed_thread_that_never_runs_waits_throughout),
        cmocka_unit_test(no_wait_reaches_across_lost_records),
        cmocka_unit_test(no_wait_overlaps_the_silence_of_a_buffer_that_lost_records),
        cmocka_unit_test(
            a_stack_that_a_poll_finds_in_its_own_stop_stands_for_the_short_waits_that_follow),
        cmocka_unit_test(the_same_chain_follows_a_new_mapping_and_a_new_name),
        cmocka_unit_test(a_chain_that_repeats_is_noted_each_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
