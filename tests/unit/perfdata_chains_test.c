/* Call chains: broken, unwound on arm64, from branches, and deferred. */
#include "tests/unit/perfdata_support.h"

TEST(a_false_marker_costs_the_chain_but_not_the_weight)
{
    struct buffer made = start_shop();
    made_sample(&made, 1, SHOP, WORDS(PERF_CONTEXT_USER, 0x1010, (uint64_t)-5, 0x1020));
    assert_gives(&plain, &made, "shop 1\n");
    assert_int_equal(count_noted(&last.sink, "broken call chain"), 1);
}

#define IN_OUTER 0x201004
#define IN_MIDDLE 0x20100c
#define IN_LEAF 0x201014
#define IN_SIGNING 0x201024

/* `sample` is what follows the period: the chain, the registers and perhaps the stack. */
static void assert_arm64_gives(uint64_t fields, uint64_t registers, struct str sample,
                               const char *expected)
{
    struct buffer made = made_start(
        (struct perf_event_attr){.sample_type = MADE_FIELDS | PERF_SAMPLE_REGS_USER | fields,
                                 .sample_regs_user = registers});
    made_record(&made, RECORD_FEATURE, 0, STR("\6\0\0\0\0\0\0\0\10\0\0\0aarch64\0\0\0\0\0"));
    made_side_band(&made, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, 0,
                   WORDS(SHOP, 0x201000, 0x1000, 0x1000), "/tmp/demo/arm64");
    struct buffer body = {0};
    buffer_add(&body, WORDS(SHOP, 1, 1));
    buffer_add(&body, sample);
    made_record(&made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, buffer_str(&body));
    buffer_deinit(&body);
    assert_gives(&plain, &made, expected);
}

/* The leaf has its caller in x30, and that one has its own on the stack. */
static void assert_arm64_unwinds(uint64_t x30, uint64_t saved_x30, const char *expected)
{
    assert_arm64_gives(
        PERF_SAMPLE_STACK_USER, UINT64_C(0xf) << 29,
        WORDS(0, PERF_SAMPLE_REGS_ABI_64, 0, x30, 0x9000, IN_LEAF, 32, 0, saved_x30, 0, 0, 24),
        expected);
}

TEST(arm64_stacks_unwind_also_through_signed_addresses)
{
    assert_arm64_unwinds(IN_MIDDLE, IN_OUTER, ":7;outer;middle;leaf 1\n");
    assert_arm64_unwinds(IN_SIGNING, UINT64_C(0x5b) << 48 | IN_OUTER, ":7;outer;signing;leaf 1\n");
    assert_arm64_unwinds(IN_SIGNING, UINT64_C(0xb6d7) << 39 | IN_OUTER,
                         ":7;outer;signing;leaf 1\n");
}

TEST(a_false_marker_costs_nothing_where_the_stack_is_unwound)
{
    assert_arm64_gives(PERF_SAMPLE_STACK_USER, UINT64_C(0xf) << 29,
                       WORDS(5, PERF_CONTEXT_KERNEL, TEXT, PERF_CONTEXT_USER, IN_LEAF, (uint64_t)-5,
                             PERF_SAMPLE_REGS_ABI_64, 0, IN_MIDDLE, 0x9000, IN_LEAF, 32, 0,
                             IN_OUTER, 0, 0, 24),
                       ":7;outer;middle;leaf;[unknown] 1\n");
    assert_int_equal(count_noted(&last.sink, "broken call chain"), 0);
}

static void assert_arm64_chain(uint64_t leaf, uint64_t next, uint64_t x30, const char *expected)
{
    assert_arm64_gives(0, UINT64_C(1) << 30,
                       WORDS(3, PERF_CONTEXT_USER, leaf, next, PERF_SAMPLE_REGS_ABI_64, x30),
                       expected);
}

TEST(an_arm64_leaf_with_no_frame_gets_its_caller_from_the_link_register)
{
    assert_arm64_chain(IN_LEAF, IN_OUTER, IN_MIDDLE, ":7;outer;middle;leaf 1\n");
    assert_arm64_chain(IN_LEAF, IN_MIDDLE, IN_MIDDLE, ":7;middle;leaf 1\n");
    assert_arm64_chain(IN_MIDDLE, IN_OUTER, IN_MIDDLE, ":7;outer;middle 1\n");
    assert_arm64_chain(IN_SIGNING - 8, IN_OUTER, UINT64_C(0x5b) << 48 | IN_MIDDLE,
                       ":7;outer;middle;signing 1\n");
}

static void assert_branches_give(uint64_t flags, struct str branches, const char *expected)
{
    struct buffer made = made_start((struct perf_event_attr){
        .sample_type = MADE_FIELDS | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER,
        .branch_sample_type = flags});
    made_mapping(&made, 0, 7, 0x1000, "/a");
    made_mapping(&made, 0, 7, 0x2000, "/b");
    made_mapping(&made, 0, 7, 0x3000, "/c");
    struct buffer body = {0};
    buffer_add(&body,
               WORDS(SHOP, 1, 1, 5, PERF_CONTEXT_KERNEL, TEXT, PERF_CONTEXT_USER, 0x1010, 9));
    buffer_add(&body, branches);
    buffer_add(&body, WORDS(PERF_SAMPLE_REGS_ABI_NONE));
    made_record(&made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, buffer_str(&body));
    buffer_deinit(&body);
    assert_gives(&plain, &made, expected);
}

TEST(only_a_stack_of_calls_replaces_the_user_chain)
{
    uint64_t calls = PERF_SAMPLE_BRANCH_CALL_STACK;
    assert_branches_give(calls, WORDS(2, 0x2010, 0x1000, 0, 0x3010, 0x2000, 0),
                         ":7;[c];[b];[a];[unknown] 1\n");
    assert_branches_give(calls | BRANCHES_HAVE_INDEX | BRANCHES_HAVE_COUNTERS,
                         WORDS(1, 31, 0x2010, 0x1000, 0, 5), ":7;[b];[a];[unknown] 1\n");
    assert_branches_give(calls, WORDS(0), ":7;[a];[unknown] 1\n");
    assert_branches_give(PERF_SAMPLE_BRANCH_ANY, WORDS(1, 0x2010, 0x1000, 0),
                         ":7;[unknown];[a];[unknown] 1\n");
}

static void add_deferred_chain(struct buffer *made, uint64_t time, uint64_t task, uint64_t cookie,
                               uint64_t address)
{
    made_record(made, RECORD_DEFERRED_CHAIN, 0, WORDS(cookie, 1, address, task, time));
}

TEST(a_deferred_chain_joins_the_samples_of_its_thread_and_cookie)
{
    struct buffer made = start_shop();
    made_mapping(&made, 0, 7, 0x2000, "/b");
    made_sample(&made, 1, SHOP, WORDS(CONTEXT_USER_DEFERRED, 40)); /* its chain is lost */
    made_sample(&made, 2, SHOP, WORDS(PERF_CONTEXT_KERNEL, TEXT, CONTEXT_USER_DEFERRED, 41));
    made_sample(&made, 3, TASK(7, 8), WORDS(CONTEXT_USER_DEFERRED, 41));
    add_deferred_chain(&made, 4, SHOP, 41, 0x1010);
    made_sample(&made, 5, SHOP, WORDS(CONTEXT_USER_DEFERRED, 41));
    add_deferred_chain(&made, 6, TASK(7, 8), 41, 0x2010);
    made_sample(&made, 7, SHOP, WORDS(PERF_CONTEXT_KERNEL, TEXT, CONTEXT_USER_DEFERRED, 42));
    assert_gives(&plain, &made,
                 ":8;[b] 1\nshop;[a] 1\nshop;[a];[unknown] 1\nshop;[unknown] 1\n"
                 "shop;[unknown];[unknown] 1\n");
    assert_int_equal(count_noted(&last.sink, "never came"), 2);
}

TEST(a_stack_that_unwinds_to_nothing_is_unknown)
{
    static const struct perfdata_settings no_inline = {.sample.no_inline = true};
    struct buffer made = made_start((struct perf_event_attr){
        .sample_type = MADE_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = UINT64_C(0xf) << 29});
    made_record(&made, RECORD_FEATURE, 0, STR("\6\0\0\0\0\0\0\0\10\0\0\0aarch64\0\0\0\0\0"));
    made_comm(&made, 0, SHOP, "shop");

    /* No chain; x29, x30, sp and a pc of 0; two words of stack. */
    made_record(&made, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                WORDS(SHOP, 1, 1, 0, PERF_SAMPLE_REGS_ABI_64, 0, 0, 0x8000, 0, 16, 0, 0, 16));
    assert_gives(&no_inline, &made, "shop;[unknown] 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_marker_costs_the_chain_but_not_the_weight),
        cmocka_unit_test(a_false_marker_costs_nothing_where_the_stack_is_unwound),
        cmocka_unit_test(a_stack_that_unwinds_to_nothing_is_unknown),
        cmocka_unit_test(arm64_stacks_unwind_also_through_signed_addresses),
        cmocka_unit_test(an_arm64_leaf_with_no_frame_gets_its_caller_from_the_link_register),
        cmocka_unit_test(only_a_stack_of_calls_replaces_the_user_chain),
        cmocka_unit_test(a_deferred_chain_joins_the_samples_of_its_thread_and_cookie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
