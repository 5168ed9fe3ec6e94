/* Tells what each line is, and hands it to the reader of its tool. */
#include "collapse/heap/parser.h"

#include "collapse/heap/dump.h"
#include "collapse/heap/leaks.h"
#include "collapse/heap/massif.h"
#include "collapse/signatures.h"

enum role {
    DUMP_HEADING,
    DUMP_OF_GO,
    DUMP_STACK,
    DUMP_COUNTS,
    DUMP_STACK_WITH_COUNTS,
    DUMP_MAPPING,
    MASSIF_COMMAND,
    MASSIF_SNAPSHOT,
    MASSIF_NODE,
    LEAK_COMMAND,
    LEAK_HEADING,
    LEAK_FRAME,
    LEAK_RECORD,
    LEAK_SUM,
    LEAK_LAST_LINE,
    LEAK_OTHER,
};

#define COUNTS "(?<blocks>\\d++): *+(?<bytes>\\d++) *+\\[[^\\]]*+\\]"

/* "==8758== ", which has the time too under --time-stamp=yes. A log's prefix may precede it. */
#define MEMCHECK "==(?:[\\d:.]++ )?(?<pid>\\d++)== *+"
#define CHANGE "(?: \\([+-][\\d,]++\\))?" /* since the last check of a process that goes on */
#define IN_BLOCKS " bytes in (?<blocks>[\\d,]++)" CHANGE " blocks"

static const struct {
    enum role role;
    const char *first_bytes;
    const char *pattern;
} rows[] = {
    {DUMP_OF_GO, "h", "^heap profile: .*@ heap/"},
    {DUMP_HEADING, "h", "^(?=heap_v2/|heap profile: )(?:.*heap(?:z)?_v2/(?<period>\\d++))?"},
    {DUMP_STACK, "@", "^@(?<addresses> 0x.*|$)"},
    {DUMP_COUNTS, " t", "^ *+t\\*: " COUNTS},
    {DUMP_STACK_WITH_COUNTS, " 0123456789", "^ *+" COUNTS " @(?<addresses>.*)"},
    {DUMP_MAPPING, "0123456789abcdef", "^(?<line>\\w++-\\w++ ..x. \\w++ \\w++:\\w++ \\d++ ++/.*)"},

    {MASSIF_COMMAND, "c", "^cmd: (?<program>\\S++)"},
    {MASSIF_SNAPSHOT, "h", "^heap_tree=(?<peak>peak)?"},
    {MASSIF_NODE, " n",
     "^(?<indent> *+)n(?:0|(?<callers>\\d++)): (?<bytes>\\d++) (?:" VALGRIND_FRAME ")?"},

    {LEAK_FRAME, NULL, MEMCHECK "(?:at|by) " VALGRIND_FRAME},
    /* "#1 0x5560dfa091a6 in f(int) /src/a.cc:9:3", or with no source "(/bin/app+0x11a6)" */
    {LEAK_FRAME, NULL,
     "(?<!\\S)#\\d++ 0x\\w++(?: in (?<function>.+?))?(?: ++(?:\\((?:(?<module>[^()]+)\\+0x\\w++|"
     "<unknown module>)\\)|(?<file>/[^:]*+|[^\\s:(]++)(?::(?<line>\\d++)(?::\\d++)?)?))?"
     "(?: \\(BuildId: \\w++\\))?$"},
    {LEAK_RECORD, NULL,
     MEMCHECK "(?|[\\d,]++" CHANGE " \\((?<bytes>[\\d,]++)" CHANGE
              " direct, (?<indirect>[\\d,]++)" CHANGE " indirect\\)|(?<bytes>[\\d,]++)" CHANGE
              ")" IN_BLOCKS " are (?<kind>\\w)"},
    {LEAK_RECORD, NULL, "(?:D|Ind)irect leak of (?<bytes>\\d++) byte\\(s\\) in (?<blocks>\\d++) "},
    {LEAK_SUM, NULL, MEMCHECK "\\w++ lost: (?<bytes>[\\d,]++)" CHANGE IN_BLOCKS},
    {LEAK_LAST_LINE, NULL, MEMCHECK "suppressed: "},
    {LEAK_LAST_LINE, NULL, "Sanitizer: (?<bytes>\\d++) byte\\(s\\) leaked in (?<blocks>\\d++) "},
    {LEAK_COMMAND, NULL, MEMCHECK "Command: (?<program>(?:\\\\.|\\S)++)"},
    {LEAK_HEADING, NULL, MEMCHECK "HEAP SUMMARY:"},
    {LEAK_HEADING, NULL, "LeakSanitizer: detected memory leaks"},
    /* What ends a record. Frames that follow it may be those of an error. */
    {LEAK_OTHER, NULL, "Sanitizer: |runtime error: "},
    {LEAK_OTHER, NULL, MEMCHECK},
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

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    heap_stacks_init(&parser->stacks, settings, sink);
    parser->massif.stacks = &parser->stacks;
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

static void read_dump_line(struct parser *parser, enum role role, const struct pattern *match)
{
    struct heap_stacks *stacks = &parser->stacks;
    if (role == DUMP_OF_GO)
        sink_fail(stacks->sink, STATUS_MISUSE,
                  "this is Go's heap profile as text; fetch it without ?debug=1, and use "
                  "collapse-pprof");
    if (role == DUMP_HEADING) {
        heap_dump_finish(parser->dump);
        double period = weight_to_double(heap_number(match, "period"));
        parser->dump = heap_dump_create(stacks, period, parser->written_at);
        facts_add(&sink_account(stacks->sink)->events, STR("heap in use"), 0);
    }
    if (!parser->dump)
        return;
    if (role == DUMP_STACK || role == DUMP_STACK_WITH_COUNTS)
        heap_dump_add_stack(parser->dump, pattern_named(match, "addresses"));
    if (role == DUMP_COUNTS || role == DUMP_STACK_WITH_COUNTS)
        heap_dump_add_counts(parser->dump, heap_number(match, "blocks"),
                             heap_number(match, "bytes"));
    if (role == DUMP_MAPPING)
        heap_dump_add_mapping(parser->dump, pattern_named(match, "line"));
}

static void read_massif_line(struct parser *parser, enum role role, const struct pattern *match)
{
    struct heap_stacks *stacks = &parser->stacks;
    if (role == MASSIF_COMMAND) {
        massif_finish(&parser->massif);
    } else if (role == MASSIF_NODE) {
        bool is_below = str_contains(pattern_after(match), STR("threshold"));
        name_id name = is_below ? sink_name(stacks->sink, STR("[below threshold]"))
                                : heap_name_matched(stacks, match);
        massif_add_node(&parser->massif, pattern_named(match, "indent").len,
                        heap_number(match, "bytes"), name, pattern_named(match, "callers").len);
    } else if (stacks->settings->counts_objects) {
        sink_fail(stacks->sink, STATUS_MISUSE, "massif counts no blocks; leave out --objects");
    } else {
        massif_begin_snapshot(&parser->massif, pattern_named(match, "peak").len);
        facts_add(&sink_account(stacks->sink)->events, STR("heap at its peak"), 0);
    }
}

static struct leak leak_of(struct heap_stacks *stacks, const struct pattern *match)
{
    return (struct leak){
        .kind = (enum leak_kind)str_first(pattern_named(match, "kind")),
        .weight = heap_weight(stacks, match),
        .indirect = stacks->settings->counts_objects ? 0 : heap_number(match, "indirect"),
    };
}

static void read_leak_line(struct parser *parser, enum role role, const struct pattern *match)
{
    struct heap_stacks *stacks = &parser->stacks;
    bool is_new;
    struct leak_report *report = memo_get(&parser->reports, pattern_named(match, "pid"), &is_new);
    if (role == LEAK_FRAME) {
        if (report->is_open)
            frame_list_push(&report->stack, stacks->sink, heap_name_matched(stacks, match));
    } else if (role == LEAK_RECORD) {
        leak_begin(report, stacks, leak_of(stacks, match));
        facts_add(&sink_account(stacks->sink)->events, STR("leaks"), 0);
    } else {
        leak_end(report, stacks);
        report->stated = weight_add(report->stated, heap_weight(stacks, match));
        if (role == LEAK_HEADING || role == LEAK_LAST_LINE)
            report->awaits_summary = role == LEAK_HEADING;
        if (role == LEAK_LAST_LINE)
            leak_report_finish(report, stacks);
    }
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    size_t row;
    const struct pattern *match = pattern_table_match(&parser->table, ALL_ROWS, line, &row);
    if (!match)
        return;
    enum role role = rows[row].role;
    if (role == MASSIF_COMMAND || role == LEAK_COMMAND)
        facts_add(&sink_account(parser->stacks.sink)->programs,
                  str_basename(pattern_named(match, "program")), 0);
    if (role <= DUMP_MAPPING)
        read_dump_line(parser, role, match);
    else if (role <= MASSIF_NODE)
        read_massif_line(parser, role, match);
    else
        read_leak_line(parser, role, match);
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
    massif_finish(&parser->massif);
    array_for_each(report, &parser->reports.values)
        leak_report_finish(report, &parser->stacks);
    memo_deinit(&parser->reports);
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
