/*
 * Lines are held back until two things are known: the name of each CPU's first task, which with no
 * task column only the CPU's first banner gives; and whether the trace has entries, or only exits.
 */
#include "collapse/ftrace/latency/parser.h"

#include "collapse/ftrace/latency/tracker.h"
#include "collapse/ftrace/loss.h"
#include "collapse/signatures.h"

#define MAX_HELD ((size_t)16 << 20)

enum naming {
    CPU_UNSEEN,
    CPU_AWAITS_BANNER,
    CPU_NAMED,
};

/* What is known of the current capture. A file holds several where `cat` has joined them. */
struct capture {
    struct graph_memo memo;
    struct buffer held; /* whole lines, with none missing in between */
    uint64_t first_held;

    struct rings rings;
    ARRAY(enum naming) namings; /* by ring */
    size_t awaited_banners;

    bool has_entries;
    bool has_only_exits; /* for longer than lines can be held */
    bool has_durations;
    bool has_loss_total;
    bool lacks_cpu_column;
    struct location untimed; /* the first leaf with no duration */
};

struct parser {
    struct sink *sink;
    struct collector collector;
    struct tracker tracker;
    struct capture capture;
    struct graph_line line; /* the current one */
    bool is_in_run;         /* calls like that line can go straight to its task */

    bool has_unsorted_lines; /* with neither CPU nor task */
    bool has_unnamed_cpu;
};

static const struct note_kind damaged = {"line", "left out for being cut or wrapped"};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->sink = sink;
    collector_init(&parser->collector, settings, sink);
    parser->tracker.collector = &parser->collector;
    return parser;
}

/* Banners and losses name their CPU even where calls do not, and then concern all calls. */
static void read_line(struct capture *capture, struct str text, struct graph_line *line)
{
    graph_line_parse(&capture->memo, text, line);
    if (capture->lacks_cpu_column && !graph_line_is_call(line))
        line->prefix.cpu = NO_CPU;
}

static void deliver(struct parser *parser, struct graph_line *line, struct str ahead)
{
    if (graph_line_is_call(line) || line->kind == LINE_BANNER || line->kind == LINE_LOSS)
        tracker_add(&parser->tracker, line, ahead);
}

static void release_held(struct parser *parser)
{
    struct capture *capture = &parser->capture;
    struct sink *sink = parser->sink;
    capture->has_only_exits = !capture->has_entries;
    tracker_expect_only_exits(&parser->tracker, capture->has_only_exits);
    parser->tracker.searches = 0;

    uint64_t current = sink->at.line;
    sink->at.line = capture->first_held;
    for (struct str rest = buffer_str(&capture->held); rest.len; sink->at.line++) {
        struct str ahead = rest;
        struct graph_line line;
        read_line(capture, lines_take(&rest), &line);
        deliver(parser, &line, ahead);
    }
    sink->at.line = current;
    capture->held.len = 0;
}

static void hold(struct parser *parser, struct str text)
{
    struct capture *capture = &parser->capture;
    if (capture->held.len + text.len >= MAX_HELD)
        release_held(parser);
    if (!capture->held.len)
        capture->first_held = parser->sink->at.line;
    buffer_add(&capture->held, text);
    buffer_add_byte(&capture->held, '\n');
}

static inline enum naming *find_naming(struct capture *capture, uint32_t cpu)
{
    ring_id ring = rings_find(&capture->rings, (struct str){0}, cpu);
    array_extend(&capture->namings, (size_t)ring + 1);
    return &capture->namings.items[ring];
}

static void preview_banner(struct parser *parser, const struct graph_line *line)
{
    enum naming *naming = find_naming(&parser->capture, line->prefix.cpu);
    if (*naming == CPU_AWAITS_BANNER) {
        tracker_name_cpu(&parser->tracker, line->prefix.cpu, line->prefix.task);
        parser->capture.awaited_banners--;
    }
    *naming = CPU_NAMED;
}

static void preview_call(struct parser *parser, const struct graph_line *line)
{
    struct capture *capture = &parser->capture;
    if (line->kind != LINE_EXIT && !capture->has_entries) {
        capture->has_entries = true;
        tracker_expect_only_exits(&parser->tracker, false);
    }
    if (line->ns == TOO_LONG)
        sink_fail(parser->sink, STATUS_FAILED, "the duration overflows the limit of 2^64 - 1 ns");
    capture->has_durations |= line->kind != LINE_ENTRY;
    capture->lacks_cpu_column = line->prefix.cpu == NO_CPU;
    if (line->prefix.task.pid.len)
        return;

    parser->has_unsorted_lines |= capture->lacks_cpu_column;
    enum naming *naming = find_naming(capture, line->prefix.cpu);
    if (*naming == CPU_UNSEEN) {
        *naming = CPU_AWAITS_BANNER;
        capture->awaited_banners++;
    }
}

/* All that is done with a line at once, whether it is then held or not. */
static void preview(struct parser *parser, const struct graph_line *line)
{
    if (graph_line_is_call(line))
        preview_call(parser, line);
    else if (line->kind == LINE_BANNER)
        preview_banner(parser, line);
    else if (line->kind == LINE_LOSS)
        loss_note(&line->loss, &parser->capture.has_loss_total, parser->sink);
    else if (line->kind == LINE_DAMAGED)
        sink_note(parser->sink, &damaged);
    else if (line->kind == LINE_UNTIMED && !parser->capture.untimed.line)
        parser->capture.untimed = parser->sink->at;
}

static void forget_capture(struct parser *parser)
{
    struct capture *capture = &parser->capture;
    tracker_reset(&parser->tracker);
    buffer_deinit(&capture->held);
    rings_deinit(&capture->rings);
    array_deinit(&capture->namings);
    *capture = (struct capture){0};
}

static void end_capture(struct parser *parser)
{
    struct capture *capture = &parser->capture;
    release_held(parser);
    if (capture->untimed.line && !capture->has_durations) {
        parser->sink->at = capture->untimed;
        sink_fail(parser->sink, STATUS_MISUSE,
                  "the calls have no durations; set options/funcgraph-duration (and "
                  "context-info), and read the trace again");
    }
    parser->has_unnamed_cpu |= capture->awaited_banners > 0;
    forget_capture(parser);
}

static void parse_line(void *state, struct str text)
{
    struct parser *parser = state;
    struct capture *capture = &parser->capture;
    struct graph_line *line = &parser->line;
    read_line(capture, text, line);
    parser->is_in_run = false;
    if (line->kind == LINE_TITLE)
        end_capture(parser);
    preview(parser, line);

    if (capture->awaited_banners || !(capture->has_entries || capture->has_only_exits)) {
        hold(parser, text);
        return;
    }
    if (capture->held.len) {
        hold(parser, text);
        release_held(parser);
    } else {
        deliver(parser, line, (struct str){0});
        parser->is_in_run = graph_line_may_repeat(&capture->memo, line) && capture->has_entries &&
                            capture->has_durations && tracker_is_settled(&parser->tracker);
    }
}

/* Most lines are of the same task on the same CPU as the last, and all that follows is known. */
static void take_foreseen(struct parser *parser, struct str *lines)
{
    struct capture *capture = &parser->capture;
    while (parser->is_in_run && !parser->sink->failure.status &&
           graph_line_take_alike(&capture->memo, lines, &parser->line)) {
        parser->sink->at.line++;
        tracker_continue(&parser->tracker, &parser->line);
    }
}

static void take_lines(void *state, struct str line)
{
    struct parser *parser = state;
    parse_line(parser, line);
    take_foreseen(parser, &parser->sink->unread);
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    end_capture(parser);
    if (parser->collector.has_stats)
        tables_end_input(&parser->collector.tables, parser->sink);
}

static void finish(void *state)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    if (parser->has_unsorted_lines)
        notes_remark(&sink->notes, "with neither a CPU nor a task column, the calls of different "
                                   "CPUs cannot be told apart; set options/funcgraph-proc");
    else if (parser->has_unnamed_cpu && parser->collector.names_tasks)
        notes_remark(&sink->notes, "a CPU never names its task; set options/funcgraph-proc");
    if (sink_keeps_times(sink) && sink->records && !parser->collector.clock.name)
        notes_remark(&sink->notes,
                     parser->collector.clock.is_counter
                         ? "the time stamps are no times; " COUNTER_ADVICE
                         : "the calls have no time stamps; set options/funcgraph-abstime");
    tables_print(&parser->collector.tables, parser->collector.settings, sink);
}

static void destroy(void *state)
{
    struct parser *parser = state;
    forget_capture(parser); /* a failure ends the run in mid-file */
    collector_deinit(&parser->collector);
    free(parser);
}

const struct format funcgraph_format = {
    .signature = &funcgraph_signature,
    .record = "call",
    .settings_size = sizeof(struct ftracelat_settings),
    .wrong_text = "no line is a function_graph call; give the output of `trace-cmd report` or "
                  "tracefs's `trace` for that tracer, or try collapse-guess",
    .create = create,
    .line = take_lines,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
