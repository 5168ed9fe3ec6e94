/* Reads each line by the table `rows`. A file may hold the output of several tools. */
#include "collapse/heap/parser.h"

#include "collapse/heap/dump.h"
#include "collapse/signatures.h"
#include "common/base/memo.h"

typedef ARRAY(struct sample) sample_list;

struct massif_snapshot {
    sample_list samples;
    weight_t bytes;
    bool is_peak;
};

/*
 * The snapshots of valgrind's massif, of which only the peak is folded. A snapshot's tree is upside
 * down: below a function stand its callers.
 *
 *     heap_tree=peak
 *     n2: 9900016 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 *      n1: 9900000 0x109166: cache_fill (leak.c:9)
 *       n0: 9900000 0x109210: main (leak.c:34)
 *      n0: 16 in 2 places, all below massif's threshold (1.00%)
 */
struct massif {
    struct massif_snapshot open;
    struct massif_snapshot best;
    struct frame_list path; /* from the allocation to the last node; the tree's root has no frame */
    weight_list rests;      /* for the root and each of those, the bytes that no caller has yet */
};

/*
 * One process's leak report, by LeakSanitizer or memcheck: records with a stack, and a summary.
 *
 *     ==7== 48 (16 direct, 32 indirect) bytes in 1 blocks are definitely lost in loss record 3 of 3
 *     ==7==    at 0x48417B4: malloc (in /usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so)
 *     ==7==    by 0x109166: list_new (list.c:9)
 *     ==7==    definitely lost: 16 bytes in 1 blocks
 *
 * Blocks that only leaked ones point to are "indirectly lost". memcheck lists them by their own
 * stacks only when asked, and otherwise they stand above the stack that lost them.
 */
struct leak_report {
    bool is_open; /* a record is taking its frames */
    struct leak {
        char kind; /* memcheck's "indirectly", "possibly" or "still", by its first letter */
        weight_t weight;
        weight_t indirect; /* what was lost through these blocks */
    } leak;
    struct frame_list stack;

    sample_list indirect; /* held, since records of their own may follow */
    bool lists_indirect;
    bool awaits_summary; /* a heading has promised one; valgrind -q prints neither */
    weight_t listed;     /* what the records have lost */
    weight_t stated;     /* what the summary has lost */
};

struct parser {
    struct heap_stacks stacks;
    struct pattern_table table;

    /* Of the current file. */
    int64_t written_at;
    struct heap_dump *dump; /* NULL before a dump's heading */
    struct massif massif;
    MEMO(struct leak_report) reports; /* by pid, since processes may share a log */
};

static const struct note_kind misplaced = {"line", "left out for not fitting massif's tree"};

/* The number in a group of the match, such as "10,000". 0 if the group took no part. */
static weight_t number_in(const struct pattern *match, const char *group)
{
    weight_t number;
    return weight_parse_grouped(pattern_named(match, group), &number) ? number : 0;
}

static weight_t weight_in(const struct parser *parser, const struct pattern *match)
{
    return number_in(match, parser->stacks.settings->counts_objects ? "blocks" : "bytes");
}

static name_id frame_in(struct parser *parser, const struct pattern *match)
{
    return heap_name(&parser->stacks, (struct frame){.function = pattern_named(match, "function"),
                                                     .file = pattern_named(match, "file"),
                                                     .line = pattern_named(match, "line"),
                                                     .module = pattern_named(match, "module")});
}

static void add_program(struct parser *parser, const struct pattern *match)
{
    facts_add(&sink_account(parser->stacks.sink)->programs,
              str_basename(pattern_named(match, "program")), 0);
}

static void refuse_go(struct parser *parser, const struct pattern *match)
{
    (void)match;
    sink_fail(
        parser->stacks.sink, STATUS_MISUSE,
        "this is Go's heap profile as text; fetch it without ?debug=1, and use collapse-pprof");
}

static void begin_dump(struct parser *parser, const struct pattern *match)
{
    heap_dump_finish(parser->dump);
    double period = weight_to_double(number_in(match, "period"));
    parser->dump = heap_dump_create(&parser->stacks, period, parser->written_at);
    facts_add(&sink_account(parser->stacks.sink)->events, STR("heap in use"), 0);
}

static void read_dump_line(struct parser *parser, const struct pattern *match)
{
    struct str stack = pattern_named(match, "stack");
    if (!parser->dump)
        return;
    if (str_eat_prefix(&stack, STR("@")))
        heap_dump_add_stack(parser->dump, stack);
    if (pattern_named(match, "blocks").len)
        heap_dump_add_counts(parser->dump, number_in(match, "blocks"), number_in(match, "bytes"));
    if (pattern_named(match, "map").len)
        heap_dump_add_mapping(parser->dump, pattern_named(match, "map"));
}

static void add_path(struct parser *parser, weight_t bytes)
{
    struct massif *massif = &parser->massif;
    if (bytes)
        array_push(&massif->open.samples,
                   {heap_push(&parser->stacks, EMPTY_STACK, &massif->path), bytes});
}

/* Ends the nodes from this depth on. Bytes that a node's callers lack come from an unknown one. */
static void close_nodes(struct parser *parser, size_t depth)
{
    struct massif *massif = &parser->massif;
    struct sink *sink = parser->stacks.sink;
    while (massif->rests.count > depth && !sink->failure.status) {
        frame_list_push(&massif->path, sink, sink_name(sink, STR(UNKNOWN_FRAME)));
        add_path(parser, massif->rests.items[--massif->rests.count]);
        while (massif->path.frames.count && massif->path.frames.count >= massif->rests.count)
            frame_list_pop(&massif->path, sink);
    }
}

static void read_node(struct parser *parser, const struct pattern *match)
{
    struct massif *massif = &parser->massif;
    struct sink *sink = parser->stacks.sink;
    size_t depth = pattern_named(match, "indent").len;
    weight_t bytes = number_in(match, "bytes");
    close_nodes(parser, depth);
    if (depth != massif->rests.count ||
        (depth ? bytes > array_last(&massif->rests) : massif->open.bytes != 0)) {
        sink_note(sink, &misplaced);
        return;
    }
    if (depth) {
        bool is_below = str_contains(pattern_after(match), STR("threshold"));
        name_id name =
            is_below ? sink_name(sink, STR("[below threshold]")) : frame_in(parser, match);
        frame_list_push(&massif->path, sink, name);
        array_last(&massif->rests) -= bytes;
    } else {
        massif->open.bytes = bytes;
    }
    bool has_callers = pattern_named(match, "callers").len;
    array_push(&massif->rests, has_callers ? bytes : 0);
    if (!has_callers)
        add_path(parser, bytes);
}

static void end_snapshot(struct parser *parser)
{
    struct massif *massif = &parser->massif;
    close_nodes(parser, 0);
    if (massif->open.is_peak ||
        (!massif->best.is_peak && massif->open.bytes > massif->best.bytes)) {
        array_deinit(&massif->best.samples);
        massif->best = massif->open;
    } else {
        array_deinit(&massif->open.samples);
    }
    massif->open = (struct massif_snapshot){0};
}

static void read_snapshot(struct parser *parser, const struct pattern *match)
{
    struct sink *sink = parser->stacks.sink;
    if (parser->stacks.settings->counts_objects)
        sink_fail(sink, STATUS_MISUSE, "massif counts no blocks; leave out --objects");
    end_snapshot(parser);
    parser->massif.open.is_peak = pattern_named(match, "peak").len;
    facts_add(&sink_account(sink)->events, STR("heap at its peak"), 0);
}

static void end_massif(struct parser *parser)
{
    struct massif *massif = &parser->massif;
    struct sink *sink = parser->stacks.sink;
    end_snapshot(parser);
    array_for_each(sample, &massif->best.samples)
        sink_add_sample(sink, sample);
    sink->records += massif->best.samples.count;
    if (massif->best.bytes && !massif->best.is_peak)
        notes_remark(&sink->notes, "%s marks no peak, so its largest detailed snapshot is folded",
                     sink->at.file);
    array_deinit(&massif->best.samples);
    array_deinit(&massif->rests);
    frame_list_deinit(&massif->path);
    *massif = (struct massif){0};
}

static void begin_massif(struct parser *parser, const struct pattern *match)
{
    end_massif(parser);
    add_program(parser, match);
}

static struct leak_report *report_of(struct parser *parser, const struct pattern *match)
{
    bool is_new;
    return memo_get(&parser->reports, pattern_named(match, "pid"), &is_new);
}

static void end_leak(struct parser *parser, struct leak_report *report)
{
    if (!report->is_open)
        return;
    report->is_open = false;
    struct sink *sink = parser->stacks.sink;
    struct leak leak = report->leak;
    stack_id stack = EMPTY_STACK;
    if (leak.kind == 'p')
        stack = sink_push_text(sink, stack, STR("[possibly lost]"));
    else if (leak.kind == 's')
        stack = sink_push_text(sink, stack, STR("[still reachable]"));
    stack = heap_push(&parser->stacks, stack, &report->stack);
    frame_list_clear(&report->stack);
    sink->records++;
    sink_add_sample(sink, &(struct sample){stack, leak.weight});
    if (leak.indirect)
        array_push(&report->indirect,
                   {sink_push_text(sink, stack, STR("[indirectly lost]")), leak.indirect});
}

static void begin_leak(struct parser *parser, const struct pattern *match)
{
    struct leak_report *report = report_of(parser, match);
    end_leak(parser, report);
    report->is_open = true;
    report->leak = (struct leak){
        .kind = str_first(pattern_named(match, "kind")),
        .weight = weight_in(parser, match),
        .indirect = parser->stacks.settings->counts_objects ? 0 : number_in(match, "indirect"),
    };
    report->lists_indirect |= report->leak.kind == 'i';
    if (report->leak.kind != 's')
        report->listed = weight_add(report->listed, report->leak.weight);
    facts_add(&sink_account(parser->stacks.sink)->events, STR("leaks"), 0);
}

static void read_leak_frame(struct parser *parser, const struct pattern *match)
{
    struct leak_report *report = report_of(parser, match);
    if (report->is_open)
        frame_list_push(&report->stack, parser->stacks.sink, frame_in(parser, match));
}

/* Ends the open record. Any bytes or blocks in the line are the summary's. */
static void read_between_leaks(struct parser *parser, const struct pattern *match)
{
    struct leak_report *report = report_of(parser, match);
    end_leak(parser, report);
    report->stated = weight_add(report->stated, weight_in(parser, match));
}

static void read_command(struct parser *parser, const struct pattern *match)
{
    read_between_leaks(parser, match);
    add_program(parser, match);
}

static void begin_report(struct parser *parser, const struct pattern *match)
{
    read_between_leaks(parser, match);
    report_of(parser, match)->awaits_summary = true;
}

/* Adds what is held, and what the summary has beyond the records. Leaves the report empty. */
static void end_report(struct parser *parser, struct leak_report *report)
{
    struct sink *sink = parser->stacks.sink;
    end_leak(parser, report);
    for (size_t i = 0; !report->lists_indirect && i < report->indirect.count; i++) {
        sink_add_sample(sink, &report->indirect.items[i]);
        report->listed = weight_add(report->listed, report->indirect.items[i].weight);
    }
    if (report->stated > report->listed) {
        sink_add_sample(sink,
                        &(struct sample){sink_push_text(sink, EMPTY_STACK, STR(NO_STACK_FRAME)),
                                         report->stated - report->listed});
        notes_remark(&sink->notes, "leaks that only a summary counts stand under " NO_STACK_FRAME
                                   "; valgrind lists all with --leak-check=full "
                                   "--show-leak-kinds=all, and LeakSanitizer with max_leaks=0");
    }
    if (report->awaits_summary && report->listed)
        notes_remark(&sink->notes,
                     "%s ends before its summary, so leaks may be missing; fetch it again",
                     sink->at.file);
    array_deinit(&report->indirect);
    frame_list_deinit(&report->stack);
    *report = (struct leak_report){0};
}

static void read_last_line(struct parser *parser, const struct pattern *match)
{
    struct leak_report *report = report_of(parser, match);
    read_between_leaks(parser, match);
    report->awaits_summary = false;
    end_report(parser, report);
}

/* What follows an address in valgrind's tools: "f(int) (a.cc:9)", "??? (in /lib/libz.so)". */
#define VALGRIND_FRAME                                                                             \
    "0x\\w++: (?:\\?{3}|(?<function>.+?))"                                                         \
    "(?: \\((?:in (?<module>.+)|(?<file>[^:()]++):(?<line>\\d++))\\))?$"

#define COUNTS "(?<blocks>\\d++): *+(?<bytes>\\d++) *+\\[[^\\]]*+\\]"

/* "==8758== ", which has the time too under --time-stamp=yes. A log's prefix may precede it. */
#define MEMCHECK "==(?:[\\d:.]++ )?(?<pid>\\d++)== *+"
#define CHANGE "(?: \\([+-][\\d,]++\\))?" /* since the last check of a process that goes on */
#define IN_BLOCKS " bytes in (?<blocks>[\\d,]++)" CHANGE " blocks"

/* The first row that matches reads the line. */
static const struct {
    void (*read)(struct parser *parser, const struct pattern *match);
    const char *first_bytes;
    const char *pattern;
} rows[] = {
    {refuse_go, "h", "^heap profile: .*@ heap/"},
    {begin_dump, "h", "^(?=heap_v2/|heap profile: )(?:.*heap(?:z)?_v2/(?<period>\\d++))?"},
    {read_dump_line, "@", "^(?<stack>@(?: 0x.*|$))"},
    {read_dump_line, " t", "^ *+t\\*: " COUNTS},
    {read_dump_line, " 0123456789", "^ *+" COUNTS " (?<stack>@.*)"},
    {read_dump_line, "0123456789abcdef", "^(?<map>\\w++-\\w++ ..x. \\w++ \\w++:\\w++ \\d++ ++/.*)"},

    {begin_massif, "c", "^cmd: (?<program>\\S++)"},
    {read_snapshot, "h", "^heap_tree=(?<peak>peak)?"},
    {read_node, " n",
     "^(?<indent> *+)n(?:0|(?<callers>\\d++)): (?<bytes>\\d++) (?:" VALGRIND_FRAME ")?"},

    {read_leak_frame, NULL, MEMCHECK "(?:at|by) " VALGRIND_FRAME},
    /* "#1 0x5560dfa091a6 in f(int) /src/a.cc:9:3", or with no source "(/bin/app+0x11a6)" */
    {read_leak_frame, NULL,
     "(?<!\\S)#\\d++ 0x\\w++(?: in (?<function>.+?))?(?: ++(?:\\((?:(?<module>[^()]+)\\+0x\\w++|"
     "<unknown module>)\\)|(?<file>/[^:]*+|[^\\s:(]++)(?::(?<line>\\d++)(?::\\d++)?)?))?"
     "(?: \\(BuildId: \\w++\\))?$"},
    {begin_leak, NULL,
     MEMCHECK "(?|[\\d,]++" CHANGE " \\((?<bytes>[\\d,]++)" CHANGE
              " direct, (?<indirect>[\\d,]++)" CHANGE " indirect\\)|(?<bytes>[\\d,]++)" CHANGE
              ")" IN_BLOCKS " are (?<kind>\\w)"},
    {begin_leak, NULL, "(?:D|Ind)irect leak of (?<bytes>\\d++) byte\\(s\\) in (?<blocks>\\d++) "},
    {read_between_leaks, NULL, MEMCHECK "\\w++ lost: (?<bytes>[\\d,]++)" CHANGE IN_BLOCKS},
    {read_last_line, NULL, MEMCHECK "suppressed: "},
    {read_last_line, NULL, "Sanitizer: (?<bytes>\\d++) byte\\(s\\) leaked in (?<blocks>\\d++) "},
    {read_command, NULL, MEMCHECK "Command: (?<program>(?:\\\\.|\\S)++)"},
    {begin_report, NULL, MEMCHECK "HEAP SUMMARY:"},
    {begin_report, NULL, "LeakSanitizer: detected memory leaks"},
    /* What ends a record. Frames that follow it may be those of an error. */
    {read_between_leaks, NULL, "Sanitizer: |runtime error: "},
    {read_between_leaks, NULL, MEMCHECK},
};

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    size_t row;
    const struct pattern *match = pattern_table_match(&parser->table, ALL_ROWS, line, &row);
    if (match)
        rows[row].read(parser, match);
}

/* A format of lines is not told its file's date, so this one takes the source and feeds itself. */
static void read_file(void *state, struct source *source)
{
    static const struct format lines = {.line = parse_line, .is_pasted = true};
    struct parser *parser = state;
    struct sink *sink = parser->stacks.sink;
    struct reader reader = {.source = source};
    struct block block = {0};
    parser->written_at = source->written_at;
    while (!sink->failure.status && reader_next(&reader, &block, NULL))
        format_feed(&lines, parser, sink, &block);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);

    heap_dump_finish(parser->dump);
    parser->dump = NULL;
    end_massif(parser);
    array_for_each(report, &parser->reports.values)
        end_report(parser, report);
    memo_deinit(&parser->reports);
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    heap_stacks_init(&parser->stacks, settings, sink);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        pattern_table_add(&parser->table, rows[i].pattern, rows[i].first_bytes);
    sink_state_unit(sink, parser->stacks.settings->counts_objects ? STR("objects") : STR("bytes"));
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    heap_stacks_deinit(&parser->stacks);
    pattern_table_deinit(&parser->table);
    free(parser);
}

const struct format heap_format = {
    .signature = &heap_signature,
    .record = "stack",
    .settings_size = sizeof(struct heap_settings),
    .wrong_text = "there is no heap profile of jemalloc, gperftools or massif, and no leak report, "
                  "in the input; try collapse-guess on it",
    .create = create,
    .read = read_file,
    .destroy = destroy,
};
