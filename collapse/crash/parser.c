/*
 * Reads each task's block, and adds the fullest block of each task at the end of the file:
 *
 *     PID: 812    TASK: ffff8881003c8000  CPU: 1   COMMAND: "flush"
 *      #0 [ffffc900004ebc30] __schedule at ffffffff81a01a9d
 */
#include "collapse/crash/parser.h"

#include <inttypes.h>

#include "collapse/signatures.h"
#include "common/base/memo.h"
#include "common/base/pattern.h"

/* No line of interest is this long, and it bounds the backtracking. */
#define MAX_READ 1024

/* A whole function's name, with powerpc's leading dot or a suffix such as ".cold". */
#define ANY_OF(names) "^\\.?(?:" names ")(?:\\.|$)"

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_STOP_REQUEST,
    ACTIVITY_INTERRUPT,
    ACTIVITIES
};

/* The functions that show what an idle task was doing. */
static const char *const activity_patterns[ACTIVITIES] = {
    [ACTIVITY_WORK] = ANY_OF("v?panic|_*crash_kexec|_*machine_kexec|oops_end|die|__do_softirq|"
                             "handle_softirqs|hrtimer_interrupt"),
    /* Where there is no NMI, an interrupt stops the other CPUs for the dump. */
    [ACTIVITY_STOP_REQUEST] = ANY_OF("crash_ipi_callback|crash_save_cpu|ipi_cpu_(?:crash_)?stop|"
                                     "local_cpu_stop|stop_this_cpu|machine_crash_nonpanic_core"),
    [ACTIVITY_INTERRUPT] =
        ANY_OF(IRQ_STACK_FRAME "|\\w*sysvec_\\w+|\\w+_interrupt|_*do_(?:IRQ|irq|io_irq|ext_irq)|"
                               "\\w*handle_irq\\w*|el1_irq|__irq_svc"),
};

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

    size_t bytes; /* of its frames, as a folded line */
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
    struct pattern_table activities;

    struct file_state file;
    MEMO(struct crash_task) tasks; /* by key: the first of the printings with the most frames */
    struct task_block block;
    ARRAY(struct crash_frame {
        name_id label;    /* as it is drawn */
        name_id function; /* the bare name */
    }) frames;            /* of the block, innermost first */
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

static void push_frame(struct parser *parser, const struct frame *frame)
{
    struct sink *sink = parser->sink;
    name_id label = sink_frame(sink, frame);
    parser->block.bytes += sink_text(sink, label).len + 1;
    if (parser->block.bytes > MAX_LINE)
        sink_fail(sink, STATUS_FAILED, LONG_STACK_MESSAGE);
    else
        array_push(&parser->frames, {label, sink_name(sink, frame->function)});
}

/* Removes `count` frames, from the one at `start` outwards. */
static void remove_frames(struct parser *parser, size_t start, size_t count)
{
    struct crash_frame *first = &parser->frames.items[start];
    parser->frames.count -= count;
    memmove(first, first + count, (parser->frames.count - start) * sizeof *first);
}

/* The first frame from `start` whose name begins so, or the number of frames. */
static size_t find_frame(const struct parser *parser, size_t start, struct str prefix)
{
    for (size_t i = start; i < parser->frames.count; i++) {
        if (str_starts_with(sink_text(parser->sink, parser->frames.items[i].function), prefix))
            return i;
    }
    return parser->frames.count;
}

/* Removes what stands between the innermost do_syscall_64 and its caller. Returns how many. */
static size_t drop_stale(struct parser *parser)
{
    size_t first_stale = find_frame(parser, 0, STR("do_syscall_64")) + 1;
    size_t entry = find_frame(parser, first_stale, STR("entry_SYSCALL_64"));
    if (entry == parser->frames.count)
        return 0;
    remove_frames(parser, first_stale, entry - first_stale);
    return entry - first_stale;
}

/* Whether the task panicked, or was handling an interrupt other than the dump's own. */
static bool is_busy(struct parser *parser)
{
    bool shows[ACTIVITIES] = {0};
    array_for_each(frame, &parser->frames) {
        size_t activity;
        if (pattern_table_match(&parser->activities, ALL_ROWS,
                                sink_text(parser->sink, frame->function), &activity))
            shows[activity] = true;
    }
    return shows[ACTIVITY_WORK] || (shows[ACTIVITY_INTERRUPT] && !shows[ACTIVITY_STOP_REQUEST]);
}

static void push_bare(struct parser *parser, struct str name)
{
    push_frame(parser, &(struct frame){.function = name});
}

static void close_block(struct parser *parser)
{
    struct task_block block = parser->block;
    struct sink *sink = parser->sink;
    parser->block = (struct task_block){0};
    if (!block.is_open || (!block.numbered_frames && parser->file.is_in_other_command))
        return;

    /* `bt -e` prints every exception frame that it finds on the stack, and no call chain. */
    if (!block.numbered_frames)
        parser->frames.count = 0;
    if (!parser->frames.count)
        push_bare(parser, STR(NO_STACK_FRAME));
    if (parser->settings->no_stale)
        parser->stale_frames += drop_stale(parser);
    block.task.depth = block.numbered_frames;
    block.task.is_dropped_as_idle =
        parser->settings->no_idle && block.key.pid == 0 && !is_busy(parser);
    for (size_t i = parser->frames.count; i-- > 0;)
        block.task.stack = sink_push(sink, block.task.stack, parser->frames.items[i].label);

    /* A session may print a task many times, and it counts once. */
    bool is_new;
    struct crash_task *fullest = memo_get(&parser->tasks, KEY_OF(block.key), &is_new);
    if (is_new || block.task.depth > fullest->depth)
        *fullest = block.task;
}

/* Pushes the label on the task's stack, unless it is empty. */
static void extend_heading(struct parser *parser)
{
    struct sink *sink = parser->sink;
    if (parser->label.len)
        parser->block.task.stack =
            sink_push(sink, parser->block.task.stack, sink_name(sink, buffer_str(&parser->label)));
    parser->label.len = 0;
}

static void read_task(struct parser *parser, const struct pattern *header)
{
    const struct crash_settings *settings = parser->settings;
    struct str cpu = pattern_named(header, "cpu");
    struct str pid = pattern_named(header, "pid");
    struct str address = pattern_named(header, "task");

    close_block(parser);
    parser->frames.count = 0;
    parser->block = (struct task_block){
        .is_open = true, .task.line = parser->sink->at.line, .task.stack = EMPTY_STACK};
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
    size_t pc = parser->block.pc;
    if (pc && str_equal(sink_text(parser->sink, parser->frames.items[pc - 1].function), function))
        remove_frames(parser, pc - 1, 1);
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
    push_frame(parser, &parts);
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
    parser->block.pc = parser->frames.count;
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
    for (size_t i = 0; i < ACTIVITIES; i++)
        pattern_table_add(&parser->activities, activity_patterns[i], NULL);
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    memo_deinit(&parser->tasks);
    pattern_table_deinit(&parser->shapes);
    pattern_table_deinit(&parser->activities);
    array_deinit(&parser->frames);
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
