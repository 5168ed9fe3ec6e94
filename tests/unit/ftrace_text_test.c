/* The events that the text source makes of each kind of line. */
#include "collapse/ftrace/text/columns.h"
#include "collapse/ftrace/text/reader.h"
#include "collapse/ftrace/text/tracepoint.h"

#include "tests/unit/support.h"

static const struct {
    const char *prefix;
    const char *instance;
    const char *comm;
    uint32_t pid;
    uint32_t cpu;
    struct trace_stamp stamp;
} prefixes[] = {
    {"   db-flush-22-178     [001] d.h1.     7.827299: ",
     "",
     "db-flush-22",
     178,
     1,
     {7827299000, STAMP_SECONDS, 6}},
    {"   db-flush-22-178     [001] d.h1.     7.827301: ",
     "",
     "db-flush-22",
     178,
     1,
     {7827301000, STAMP_SECONDS, 6}},
    {"   db-flush-22-178     [001] d.h1.     7.9: ",
     "",
     "db-flush-22",
     178,
     1,
     {7900000000, STAMP_SECONDS, 1}},
    {"           <...>-9     [121]    7.827299123: ",
     "",
     "<...>",
     9,
     121,
     {7827299123, STAMP_SECONDS, 9}},
    {"  sh-5     (      5) [000] ....  7.000001: ", "", "sh", 5, 0, {7000001000, STAMP_SECONDS, 6}},
    {"  sh-5     (-------) [000] ....  7.000001: ", "", "sh", 5, 0, {7000001000, STAMP_SECONDS, 6}},
    {"  sh-5     [001] (      5) ....  7.000001: ", "", "sh", 5, 1, {7000001000, STAMP_SECONDS, 6}},
    {"  a-1 [002] 3: b-234   [000] .....  1.5: ",
     "",
     "a-1 [002] 3: b",
     234,
     0,
     {1500000000, STAMP_SECONDS, 1}},
    {"  sh-5  [003] ....  81234567: ", "", "sh", 5, 3, {81234567, STAMP_COUNTER}},
    {"  sh-5  [003] ....  81234570: ", "", "sh", 5, 3, {81234570, STAMP_COUNTER}},
    {"  sh-5  [003]  7.000001: (+12)    ", "", "sh", 5, 3, {7000001000, STAMP_SECONDS, 6}},
    {"db-flush-178      12d..1. 97403us#: ", "", "db-flush", 178, 12, {97403000, STAMP_RELATIVE}},
    {"db-flush-178      12d..1. 97404us : ", "", "db-flush", 178, 12, {97404000, STAMP_RELATIVE}},
    {"tmux: se-170     1.....     7.827299: ",
     "",
     "tmux: se",
     170,
     1,
     {7827299000, STAMP_SECONDS, 6}},
    {"    tmux: server-170   [002]    1.5: ",
     "",
     "tmux: server",
     170,
     2,
     {1500000000, STAMP_SECONDS, 1}},
    {"pages:     tmux: server-170   [002]    1.5: ",
     "pages",
     "tmux: server",
     170,
     2,
     {1500000000, STAMP_SECONDS, 1}},
    {"pages:     tmux: server-170   [002]    1.6: ",
     "pages",
     "tmux: server",
     170,
     2,
     {1600000000, STAMP_SECONDS, 1}},
    {"     a-1 [002] b-234   [000] .....  1.5: ",
     "",
     "a-1 [002] b",
     234,
     0,
     {1500000000, STAMP_SECONDS, 1}},
    {"          7) #-9-237   [003] .....  1.5: ",
     "",
     "7) #-9",
     237,
     3,
     {1500000000, STAMP_SECONDS, 1}},
    {" web worker-1   178   1 0 00000000 00000001 [007774fc] 98.835ms (+0.174ms): ",
     "",
     "web worker-1",
     178,
     1,
     {98835000, STAMP_RELATIVE}},
};

/* A stage that keeps the last event. */
static struct recorder {
    struct trace_stage base;
    struct sink sink;
    struct trace_event event;
    struct tracepoint point;
    size_t count;
} recorder;

static void record(__attribute__((unused)) struct trace_stage *stage,
                   const struct trace_event *event)
{
    recorder.event = *event;
    if (event->kind == TRACE_POINT)
        recorder.point = *event->point;
    recorder.count++;
}

static void destroy_recorder(struct trace_stage *stage)
{
    sink_deinit(stage->sink);
}

static void *create_reader(void)
{
    struct trace_needs needs = {.stamps = true, .scheduler = true};
    recorder = (struct recorder){{&recorder.sink, needs, record, NULL, destroy_recorder}};
    sink_init(&recorder.sink);
    return stack_reader_create(&recorder.base);
}

static void assert_name(name_id name, const char *expected)
{
    assert_str(name == NO_NAME ? STR("") : sink_text(&recorder.sink, name), expected);
}

/* Each line comes twice, since a prefix that repeats takes another route. */
TEST(every_layout_gives_its_columns)
{
    void *reader = create_reader();
    struct buffer line = {0};
    for (size_t round = 0; round < 2 * COUNT_OF(prefixes); round++) {
        size_t i = round / 2;
        buffer_set(&line, str_from(prefixes[i].prefix));
        buffer_add(&line, STR("event: comm=sh-1 (x): y"));
        stack_reader_line(reader, buffer_str(&line));

        const struct trace_event *event = &recorder.event;
        assert_int_equal(recorder.count, round + 1);
        assert_name(recorder.point.name, "event");
        assert_name(event->origin.instance, prefixes[i].instance);
        assert_name(event->origin.task.comm, prefixes[i].comm);
        assert_int_equal(event->origin.task.pid, prefixes[i].pid);
        assert_int_equal(event->origin.cpu, prefixes[i].cpu);
        assert_int_equal(event->stamp.value, prefixes[i].stamp.value);
        assert_int_equal(event->stamp.kind, prefixes[i].stamp.kind);
        assert_int_equal(event->stamp.decimals, prefixes[i].stamp.decimals);
    }
    buffer_deinit(&line);
    stack_reader_destroy(reader);
}

TEST(an_event_may_quote_a_prefix)
{
    void *reader = create_reader();
    stack_reader_line(reader, STR("sh-5 [000] 1.5: print: ls-6 [001] 2.5: x"));
    assert_int_equal(recorder.event.origin.task.pid, 5);
    assert_name(recorder.point.name, "print");
    stack_reader_destroy(reader);
}

TEST(a_switch_gives_its_tasks)
{
    void *reader = create_reader();
    stack_reader_line(reader,
                      STR("<...>-5 [000] 1.5: sched_switch: db:1:5 [120] R ==> a b:6 [120]"));
    const struct sched_change *change = &recorder.point.sched;
    assert_int_equal(change->kind, TASK_SWITCH);
    assert_int_equal(change->state, TASK_PREEMPTED);
    assert_name(change->prev.comm, "db:1");
    assert_int_equal(change->prev.pid, 5);
    assert_name(change->other.comm, "a b");
    assert_int_equal(change->other.pid, 6);
    stack_reader_destroy(reader);
}

TEST(other_lines_have_no_prefix)
{
    static const char *const lines[] = {
        "",
        "cpus=4",
        "#           TASK-PID     CPU#  |||||  TIMESTAMP  FUNCTION",
        " 1)  db-flus-280   |   1.131 us    |  f();",
        "sh-5 [000] 1.5",
        "perf 2201 [001] 12.5: cycles:",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct str line = str_from(lines[i]);
        assert_false(columns_take_prefix(&(struct columns){0}, &line, &(struct trace_event){0}));
    }
}

static void assert_loss(const char *line, const char *instance, uint32_t cpu, uint64_t events)
{
    void *reader = create_reader();
    stack_reader_line(reader, str_from(line));
    assert_int_equal(recorder.event.kind, TRACE_LOSS);
    assert_name(recorder.event.origin.instance, instance);
    assert_int_equal(recorder.event.origin.cpu, cpu);
    assert_int_equal(count_noted(&recorder.sink, "lost in the recording"), events);
    assert_int_equal(count_noted(&recorder.sink, "unknown number"), !events);
    stack_reader_destroy(reader);
}

TEST(losses_are_read_in_every_spelling)
{
    assert_loss("CPU:0 [LOST 279 EVENTS]", "", 0, 279);
    assert_loss("CPU:12 [LOST EVENTS]", "", 12, 0);
    assert_loss("pages: CPU:2 [291 EVENTS DROPPED]", "pages", 2, 291);
    assert_loss("CPU:2 [EVENTS DROPPED]", "", 2, 0);
    assert_loss("##### CPU 3 buffer started ####", "", 3, 0);
    assert_loss("# entries-in-buffer/entries-written: 584/600   #P:4", "", NO_CPU, 16);

    void *reader = create_reader();
    stack_reader_line(reader, STR("# entries-in-buffer/entries-written: 9/9"));
    stack_reader_line(reader, STR("CPU 3 is empty"));
    assert_int_equal(recorder.count, 0);
    stack_reader_destroy(reader);
}

static void assert_event(const char *text, const char *name, const char *function)
{
    void *reader = create_reader();
    stack_reader_line(reader, str_from(text));
    assert_int_equal(recorder.count, 1);
    assert_name(recorder.point.name, name);
    assert_name(recorder.point.function, function);
    stack_reader_destroy(reader);
}

TEST(both_printers_give_an_event_one_name)
{
    assert_event("mm_page_alloc: order=0", "mm_page_alloc", "");
    assert_event("sys_write(fd: 1)", "sys_enter_write", "");
    assert_event("sys_write -> 0x1", "sys_exit_write", "");
    assert_event("sys_read(fd=0x3) <-do_syscall_64", "function", "sys_read");
    assert_event("vfs_write+0x0/0x40 <-ksys_write+0x1e/0x30", "function", "vfs_write");
    assert_event("function:             vfs_write", "function", "vfs_write");
}

#define MISSING 999

static uint64_t number_in(const char *text, const char *field)
{
    struct printed_event event;
    uint64_t number;
    assert_true(printed_event_parse(str_from(text), &event));
    return printed_event_number(&event, str_from(field), &number) ? number : MISSING;
}

TEST(fields_are_found_by_their_whole_name)
{
    assert_int_equal(number_in("e: alloc_order=1 order_x=2 order=3", "order"), 3);
    assert_int_equal(number_in("ext4_da_write_begin: dev 8,1 pos 0 len 4096", "len"), 4096);
    assert_int_equal(number_in("sys_enter_write: fd: 0x01, count: 0x20", "count"), 32);
    assert_int_equal(number_in("sys_write(fd: a, count: 20)", "count"), 32);
    assert_int_equal(number_in("kmalloc: node=-1", "node"), MISSING);
    assert_int_equal(number_in("kmalloc: node=1", ""), MISSING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_its_columns),
        cmocka_unit_test(an_event_may_quote_a_prefix),
        cmocka_unit_test(a_switch_gives_its_tasks),
        cmocka_unit_test(other_lines_have_no_prefix),
        cmocka_unit_test(losses_are_read_in_every_spelling),
        cmocka_unit_test(both_printers_give_an_event_one_name),
        cmocka_unit_test(fields_are_found_by_their_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
