#include "collapse/crash/parser.h"

#include <inttypes.h>

#include "collapse/crash/backtrace.h"
#include "collapse/signatures.h"
#include "common/base/memo.h"

/* No line of interest is this long, and it bounds the backtracking. */
#define MAX_READ 1024

/* One printing of a task. */
struct crash_task {
    uint64_t line;
    stack_id stack;
    uint32_t depth; /* as printed; 0 with no stack */
    bool is_dropped_as_idle;
    bool has_text_symbols;
};

/* The task that is being read: from its "PID:" line to the next one, or to a prompt. */
struct task_block {
    bool is_open;
    struct {
        uint64_t address;
        uint64_t pid;
    } key;
    struct crash_task task;
    stack_id heading;

    uint32_t numbered_frames;
    bool stack_has_frames; /* since the last change of stack */
    bool is_after_blank;
    size_t pc; /* the index + 1 of an exception's PC, while the next frame may repeat it */
};

struct file_state {
    bool is_in_other_command; /* `files`, `vm` and others print "PID:" lines too */
    bool has_frames;
    uint64_t first_text_symbol; /* its line, or 0 */
};

struct parser {
    const struct crash_settings *settings;
    struct sink *sink;
    struct pattern_table shapes;

    struct file_state file;
    MEMO(struct crash_task) tasks; /* by key: the first of the printings with the most frames */
    struct task_block block;
    struct backtrace backtrace;
    struct buffer label;
    uint64_t stale_frames;
};

static const struct note_kind stray = {"frame", "left out for belonging to no task",
                                       "keep the PID: line above each stack"};
static const struct note_kind unreadable = {"frame", "left out for being cut, wrapped or too long",
                                            "each should read #1 [STACK] func at ADDRESS"};
static const struct note_kind idle = {"idle task", "left out", "drop --no_idle to keep them"};
static const struct note_kind only_text_symbols = {
    "task", "drawn with no stack, since bt -t prints no call chain", "run plain bt"};

static void push_bare(struct parser *parser, struct str name)
{
    backtrace_push(&parser->backtrace, &(struct frame){.function = name});
}

static void close_block(struct parser *parser)
{
    struct task_block block = parser->block;
    struct backtrace *backtrace = &parser->backtrace;
    struct sink *sink = parser->sink;
    parser->block = (struct task_block){0};
    if (!block.is_open || (!block.numbered_frames && parser->file.is_in_other_command))
        return;

    /* `bt -e` prints every exception frame that it finds on the stack, and no call chain. */
    if (!block.numbered_frames)
        backtrace_clear(backtrace);
    if (!backtrace->functions.count)
        push_bare(parser, STR(NO_STACK_FRAME));
    if (parser->settings->no_stale)
        parser->stale_frames += backtrace_drop_stale(backtrace);
    block.task.depth = block.numbered_frames;
    block.task.is_dropped_as_idle =
        parser->settings->no_idle && block.key.pid == 0 && !backtrace_is_busy(backtrace);
    block.task.stack = sink_push_frames(sink, block.heading, &backtrace->labels);

    /* A session may print a task many times, and it counts once. */
    bool is_new;
    struct crash_task *fullest = memo_get(&parser->tasks, KEY_OF(block.key), &is_new);
    if (is_new || block.task.depth > fullest->depth)
        *fullest = block.task;
}

/* Pushes the label on the heading, unless it is empty. */
static void extend_heading(struct parser *parser)
{
    struct sink *sink = parser->sink;
    if (parser->label.len)
        parser->block.heading =
            sink_push(sink, parser->block.heading, sink_name(sink, buffer_str(&parser->label)));
    parser->label.len = 0;
}

static void read_task(struct parser *parser, const struct pattern *header)
{
    const struct crash_settings *settings = parser->settings;
    struct str cpu = pattern_named(header, "cpu");
    struct str pid = pattern_named(header, "pid");
    struct str address = pattern_named(header, "task");

    close_block(parser);
    backtrace_clear(&parser->backtrace);
    parser->block = (struct task_block){
        .is_open = true, .task.line = parser->sink->at.line, .heading = EMPTY_STACK};
    str_to_u64(pid, &parser->block.key.pid);
    str_hex_to_u64(address, &parser->block.key.address);

    parser->label.len = 0;
    if (cpu.len && !settings->no_cpu)
        buffer_printf(&parser->label, "CPU_%.*s", STR_ARG(cpu));
    extend_heading(parser);
    if (settings->no_process_name)
        return;
    buffer_add(&parser->label, pattern_named(header, "comm"));
    if (!settings->no_taskaddr)
        buffer_printf(&parser->label, "(%.*s) task_struct:0x%.*s", STR_ARG(pid), STR_ARG(address));
    extend_heading(parser);
}

/* "func [module] <0xADDR>", or "0xADDR" where there is no symbol. */
static struct frame frame_of(struct parser *parser, const struct pattern *line)
{
    struct frame frame = {.function = pattern_named(line, "function")};
    struct str address = pattern_named(line, "address");
    if (!frame.function.len) {
        buffer_set(&parser->label, STR("0x"));
        buffer_add(&parser->label, address);
        frame.function = buffer_str(&parser->label);
    } else if (address.len && !parser->settings->no_offset) {
        frame.module = pattern_named(line, "module");
        frame.address = address;
    }
    return frame;
}

/* After an NMI, and always on arm64 and powerpc, the next frame names the function again. */
static void drop_repeated_pc(struct parser *parser, struct str function)
{
    struct backtrace *backtrace = &parser->backtrace;
    size_t pc = parser->block.pc;
    if (pc && str_equal(sink_text(parser->sink, backtrace->functions.items[pc - 1]), function))
        backtrace_remove(backtrace, pc - 1, 1);
    parser->block.pc = 0;
}

/* s390 counts from 0 again within a task, but only after a PSW line. */
static bool starts_another_stack(const struct task_block *block, const struct pattern *frame)
{
    return block->numbered_frames && block->is_after_blank && !block->pc &&
           str_equal(pattern_named(frame, "number"), STR("0"));
}

static void read_frame(struct parser *parser, const struct pattern *frame)
{
    struct task_block *block = &parser->block;
    parser->file.has_frames = true;
    if (starts_another_stack(block, frame))
        close_block(parser);
    if (!block->is_open) {
        sink_note(parser->sink, &stray);
        return;
    }
    block->numbered_frames++;
    if (pattern_named(frame, "unreliable").len)
        return;

    struct frame parts = frame_of(parser, frame);
    drop_repeated_pc(parser, parts.function);
    backtrace_push(&parser->backtrace, &parts);
    block->stack_has_frames = true;
}

/* "[exception RIP: f+12]" says where an exception struck. */
static void read_pc(struct parser *parser, const struct pattern *line)
{
    struct str function = pattern_named(line, "function");
    if (!parser->block.is_open)
        return;
    drop_repeated_pc(parser, function);
    push_bare(parser, function);
    parser->block.pc = parser->backtrace.functions.count;
}

static void read_stack_end(struct parser *parser, const struct pattern *line)
{
    struct str stack = pattern_named(line, "stack");
    if (parser->block.stack_has_frames && str_equal(stack, STR("IRQ")))
        push_bare(parser, STR(IRQ_STACK_FRAME));
    if (parser->block.stack_has_frames && str_equal(stack, STR("NMI")))
        push_bare(parser, STR(NMI_STACK_FRAME));
    parser->block.stack_has_frames = false;
}

/* `bt -t` prints each code address that lies on the stack. */
static void read_text_symbol(struct parser *parser, const struct pattern *line)
{
    (void)line;
    parser->block.task.has_text_symbols = true;
    if (!parser->file.first_text_symbol)
        parser->file.first_text_symbol = parser->sink->at.line;
}

static void read_odd_frame(struct parser *parser, const struct pattern *line)
{
    (void)line;
    sink_note(parser->sink, &unreadable);
}

static void read_prompt(struct parser *parser, const struct pattern *line)
{
    close_block(parser);
    parser->file.is_in_other_command = !pattern_named(line, "bt").len;
}

#define HEX "[0-9a-f]+"
#define NUMBER "#(?<number>\\d+) +"
#define ADDRESS "(?<address>" HEX ")"
#define MODULE "(?: +\\[(?<module>[\\w-]+)\\])?"

/* Demangled, a name may hold blanks: "<a::B as c::D>::f::{closure#0}" */
#define RUST_NAME "(?=<.*::|\\w+::).*?[\\w>}]"

/* "func", with -s "func+447", with -sx "func+0x1bf" */
#define FUNCTION "(?<function>" RUST_NAME "|[A-Za-z_.$][\\w.$]*+)(?:\\+\\w+)?"

/* The lines that crash prints, on each architecture. The first row that matches reads the line. */
static const struct {
    void (*read)(struct parser *parser, const struct pattern *line);
    const char *first_bytes;
    const char *pattern;
} shapes[] = {
    /* "#7 [ffffc900004ebc30] func at ffffffffc0201a9d [xfs]"; i386 adds "(via page_fault)". */
    {read_frame, "#",
     "^" NUMBER "(?:\\[[^\\]]*\\] +)?(?:" FUNCTION "|\\S*)(?: \\(via \\S+\\))? +at +" ADDRESS
     "(?![\\w./])" MODULE "(?<unreliable>.*\\(unreliable\\))?"},
    /* arm32: "#1 [<c037ecd0>] (panic) from [<c0030544>]" */
    {read_frame, "#", "^" NUMBER "\\[<" ADDRESS ">\\] \\((?:" FUNCTION MODULE "|.*?)\\) from "},
    /* drgn's imitation of crash: "#1 schedule+0x3b (kernel/sched/core.c:7368:2)" */
    {read_frame, "#", "^" NUMBER FUNCTION "(?: \\(\\S+:\\d+\\))?$"},
    /* Wrapped before its address. Any sooner, and the name may not be whole. */
    {read_frame, "#", "^" NUMBER "\\[" HEX "\\] +" FUNCTION " +at *$"},
    {read_odd_frame, "#", "^" NUMBER "\\["},

    /* A name runs to the last quote, and has no escapes. A wrapped line still starts a task. */
    {read_task, "P",
     "^PID: +(?<pid>\\d+) +TASK: +(?<task>" HEX ")(?: +CPU: +(?:(?<cpu>\\d+)|\\S+))?"
     "(?: +COMMAND: +\"(?|(?<comm>.*)\"|(?<comm>.*)))?"},

    /* x86 "[exception RIP: func+12]", powerpc "[NIP  : func+12]"; not "unknown or invalid". */
    {read_pc, "[", "^\\[(?:exception [RE]IP|NIP *): " FUNCTION MODULE "\\]"},
    /* arm64 and riscv: "PC: ffff80007a0a61c4  [func+276]" */
    {read_pc, "P", "^PC: +" HEX " +\\[" FUNCTION "\\]"},
    /* s390: "PSW:  0704c00180000000 000003ff801d88e2 (func+114 [gfs2])"; not "(user space)". */
    {read_pc, "P", "^PSW: +" HEX " " HEX " \\(" FUNCTION MODULE "\\)"},

    /* "--- <IRQ stack> ---". Git and mail may have taken the first dashes. */
    {read_stack_end, "-", "^-+ <(?<stack>\\w+)[\\w ]* stack> -"},
    {read_stack_end, "<", "^<(?<stack>\\w+)[\\w ]* stack> -"},

    {read_text_symbol, "[", "^\\[ *" HEX "\\] \\S+ at " HEX},
    {read_text_symbol, "S", "^START: \\S+.* at " HEX},

    {read_prompt, "c", "^crash[\\w.-]*>(?:[^|]*\\b(?<bt>bt)\\b)?"},
};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->settings = settings;
    parser->sink = sink;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        pattern_table_add(&parser->shapes, shapes[i].pattern, shapes[i].first_bytes);
    backtrace_init(&parser->backtrace, sink);
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    memo_deinit(&parser->tasks);
    pattern_table_deinit(&parser->shapes);
    backtrace_deinit(&parser->backtrace);
    buffer_deinit(&parser->label);
    free(parser);
}

static void read_line(void *state, struct str text)
{
    struct parser *parser = state;
    text = str_head(str_trim_start(line_unquote(text, true)), MAX_READ);
    size_t row;
    const struct pattern *line = pattern_table_match(&parser->shapes, ALL_ROWS, text, &row);
    if (line)
        shapes[row].read(parser, line);
    parser->block.is_after_blank = !text.len;
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    close_block(parser);
    array_for_each(task, &parser->tasks.values) {
        struct location at = {sink->at.file, sink->at.input, task->line};
        sink->records++;
        if (task->is_dropped_as_idle) {
            notes_count(&sink->notes, &idle, 1, at);
            continue;
        }
        if (task->has_text_symbols && !task->depth)
            notes_count(&sink->notes, &only_text_symbols, 1, at);
        sink_add_sample(sink, &(struct sample){.stack = task->stack, .weight = WEIGHT_ONE});
    }
    memo_deinit(&parser->tasks);

    if (parser->file.first_text_symbol && !parser->file.has_frames) {
        parser->sink->at.line = parser->file.first_text_symbol;
        sink_fail(parser->sink, STATUS_MISUSE,
                  "this is bt -t output, which lists every code address on a stack and is no call "
                  "chain; run bt without -t");
    }
    parser->file = (struct file_state){0};
}

static void finish(void *state)
{
    struct parser *parser = state;
    if (parser->settings->no_stale)
        notes_total(&parser->sink->notes, "dropped %" PRIu64 " stale frame%s", parser->stale_frames,
                    plural(parser->stale_frames));
}

const struct format crash_format = {
    .signature = &crash_signature,
    .record = "task",
    .settings_size = sizeof(struct crash_settings),
    .create = create,
    .line = read_line,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
