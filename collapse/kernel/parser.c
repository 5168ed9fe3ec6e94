/* Takes each line through unwrap/, classify/ and assemble/, and finished traces to output/. */
#include "collapse/kernel/parser.h"

#include "collapse/kernel/assemble/demux.h"
#include "collapse/kernel/output/writer.h"
#include "collapse/kernel/unwrap/restorer.h"
#include "collapse/signatures.h"

/* pstore's dumps are smaller than this, so beyond it a plain log must have followed them. */
#define MAX_PSTORE_BYTES ((size_t)4 << 20)

/* Taking the rows visits every host and caller, which is too slow to do for each line. */
#define FOLLOW_INTERVAL (NS_PER_SECOND / 10)

/* Two consoles on one port, or two syslog rules for one file, write every line twice. */
struct duplicate_filter {
    struct buffer line; /* the last line that a rule matched */
    bool was_repeated;  /* that line has come a second time */
    bool is_expected;   /* the line before it came twice too */
};

/*
 * pstore saves the end of the log in parts, and people join the files in any order. So the lines
 * of one boot's dumps are held here, and parsed later in the order in which they were printed.
 */
struct pstore {
    struct pstore_part {
        uint64_t dump;   /* "Panic#2 Part1" is dump 2 */
        uint64_t number; /* part 1 is the newest */
    } part;              /* the one that is being read */
    struct names parts;  /* all so far, as keys; empty outside pstore's files */
    ARRAY(struct pstore_line {
        struct pstore_part part;
        uint64_t number; /* in the file */
        struct str text;
    }) lines;
    struct arena texts;
};

struct parser {
    struct sink *sink;
    struct restorer restorer;
    struct classifier *classifier;
    uint64_t last_header_line;
    struct duplicate_filter duplicates;
    struct pstore pstore;
    struct assembly assembly;
    struct log_demux demux;
    bool is_live; /* rows are taken while the log is read */
    struct trace_writer writer;
};

static const struct note_kind unreadable = {"call trace", "left out for its unknown line prefix",
                                            "remove the prefix with sed or cut"};

static const struct note_kind foreign_frame = {
    "frame", "left out for standing in another program's message",
    "if that relays a console, remove its prefix with sed"};

static const struct note_kind out_of_order = {
    "host", "with boots numbered as they came down the pipe, and not by their dates",
    "name the files as operands"};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->sink = sink;
    restorer_init(&parser->restorer);
    assembly_init(&parser->assembly, settings, sink);
    parser->classifier = classifier_create(parser->assembly.unwrapper);
    parser->demux = (struct log_demux){.assembly = &parser->assembly};
    trace_writer_init(&parser->writer, settings, sink);
    return parser;
}

static void pstore_clear(struct pstore *pstore)
{
    names_deinit(&pstore->parts);
    array_deinit(&pstore->lines);
    arena_deinit(&pstore->texts);
    *pstore = (struct pstore){0};
}

static void destroy(void *state)
{
    struct parser *parser = state;
    restorer_deinit(&parser->restorer);
    classifier_destroy(parser->classifier);
    buffer_deinit(&parser->duplicates.line);
    pstore_clear(&parser->pstore);
    log_demux_deinit(&parser->demux);
    assembly_deinit(&parser->assembly);
    trace_writer_deinit(&parser->writer);
    free(parser);
}

/* Folds or lists the finished traces. If boots are counted, traces wait for the final numbers. */
static void write_traces(struct parser *parser, bool is_last_call)
{
    struct assembly *assembly = &parser->assembly;
    if (assembly->counts_boots && !parser->is_live && !is_last_call)
        return;
    array_for_each(finished, &assembly->finished) {
        struct call_trace *trace = *finished;
        if (trace->period)
            trace->boot = trace->host->periods.items[trace->period - 1].boot;
        trace_writer_add(&parser->writer, trace);
        call_trace_destroy(trace);
    }
    assembly->finished.count = 0;
}

/* Hands on the matched message, and any others on its line. */
static void dispatch(struct parser *parser, struct log_match *match)
{
    do {
        enum line_role role = match->rule->role;
        if (role == ROLE_JOURNAL_BOOT)
            log_demux_begin_boot(&parser->demux);
        else if (role == ROLE_ODD_TITLE)
            sink_note(parser->sink, &unreadable);
        else if (role == ROLE_ENCODED)
            sink_fail(parser->sink, STATUS_MISUSE, QUOTED_PRINTABLE_VERDICT);
        else
            log_demux_read(&parser->demux, match);
    } while (classifier_next(parser->classifier, match));
    write_traces(parser, false);
}

static int by_time(const void *left, const void *right)
{
    const struct pstore_line *a = left;
    const struct pstore_line *b = right;
    if (a->part.dump != b->part.dump)
        return a->part.dump < b->part.dump ? -1 : 1;
    if (a->part.number != b->part.number)
        return a->part.number > b->part.number ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void replay_dumps(struct parser *parser)
{
    uint64_t current = parser->sink->at.line;
    array_sort(&parser->pstore.lines, by_time);
    array_for_each(held, &parser->pstore.lines) {
        /* A dump starts anywhere, so its first frames are not the last trace's. */
        if (held == parser->pstore.lines.items)
            log_demux_flush(&parser->demux);
        else if (held->part.dump != held[-1].part.dump)
            log_demux_rewind(&parser->demux);

        struct log_match match;
        parser->sink->at.line = held->number;
        if (classifier_first(parser->classifier, held->text, 0, &match))
            dispatch(parser, &match);
    }
    parser->sink->at.line = current;
    pstore_clear(&parser->pstore);
}

static void read_part_header(struct parser *parser, const struct log_match *header)
{
    struct pstore_part part = {log_match_decimal(header, "dump"),
                               log_match_decimal(header, "part")};
    /* Each boot counts its dumps from 1, so a part that comes again is of another boot. */
    if (names_find(&parser->pstore.parts, KEY_OF(part)) != NO_NAME)
        replay_dumps(parser);
    names_intern(&parser->pstore.parts, KEY_OF(part));
    parser->pstore.part = part;
}

static void hold_pstore_line(struct parser *parser, struct str text)
{
    struct pstore *pstore = &parser->pstore;
    array_push(&pstore->lines,
               {pstore->part, parser->sink->at.line, arena_copy(&pstore->texts, text)});
    if (pstore->texts.used >= MAX_PSTORE_BYTES)
        replay_dumps(parser);
}

static bool is_in_pstore(const struct parser *parser)
{
    return names_count(&parser->pstore.parts) > 0;
}

/* A frame that comes twice is recursion, unless the lines before it came twice too. */
static bool is_duplicate(struct duplicate_filter *filter, struct str text, enum line_role role)
{
    if (!filter->was_repeated && (role != ROLE_FRAME || filter->is_expected) &&
        str_equal(text, buffer_str(&filter->line))) {
        filter->was_repeated = true;
        return true;
    }
    filter->is_expected = filter->was_repeated;
    filter->was_repeated = false;
    buffer_set(&filter->line, text);
    return false;
}

/* Whether quoted-printable has broken a frame or a header, before this line or at its end. */
static bool is_broken(const struct parser *parser, struct str text, const struct log_match *match)
{
    if (has_soft_break(text))
        return true;
    return match->line.is_bare && match->rule->role == ROLE_FRAME && !is_blank(text.data[0]) &&
           has_soft_break(recent_lines_before(&parser->assembly.recent, parser->sink->at.line));
}

/* A line that means nothing on its own may be the end of the header above it. */
static void read_header_end(struct parser *parser, struct str text)
{
    uint64_t number = parser->sink->at.line;
    struct str first = recent_lines_before(&parser->assembly.recent, number);
    /* Lines with a prefix start alike. In a log with none, "Comm:" may follow "CPU:". */
    if (!first.len || !text.len || (first.data[0] == text.data[0] && first.data[0] != 'C'))
        return;
    struct log_match match;
    if (classifier_rejoin(parser->classifier, first, text, &match)) {
        match.completes_header = parser->last_header_line + 1 == number;
        log_demux_read(&parser->demux, &match);
    }
}

static void read_known_line(struct parser *parser, struct str text, struct log_match *match)
{
    enum line_role role = match->rule->role;
    if (role == ROLE_HEADER)
        parser->last_header_line = parser->sink->at.line;
    if (is_duplicate(&parser->duplicates, text, role))
        return;
    if (is_broken(parser, text, match))
        sink_fail(parser->sink, STATUS_MISUSE, QUOTED_PRINTABLE_VERDICT);
    else if (role == ROLE_PSTORE_PART)
        read_part_header(parser, match);
    else if (is_in_pstore(parser))
        hold_pstore_line(parser, text);
    else
        dispatch(parser, match);
}

/* The rules match any frame in a kernel message, so one that ends up here is another program's. */
static void skip_line(struct parser *parser, struct str text)
{
    if (line_ends_in_frame(text))
        sink_note(parser->sink, &foreign_frame);
}

static void read_line(void *state, struct str text)
{
    struct parser *parser = state;
    struct line_glance glance;
    glance_at_line(text, &glance);
    if (glance.is_foreign) {
        skip_line(parser, text);
        return;
    }
    const char *as_read = text.data;
    if (!restorer_restore(&parser->restorer, &text))
        return;
    if (text.data != as_read)
        glance_at_line(text, &glance);

    struct log_match match;
    if (classifier_first(parser->classifier, text, glance.prefix_len, &match)) {
        bool is_frame = match.rule->role == ROLE_FRAME;
        read_known_line(parser, text, &match);
        if (is_frame)
            return;
    } else if (!is_in_pstore(parser)) {
        if (match.candidates)
            skip_line(parser, text);
        log_demux_read_uptime(&parser->demux, text, &glance);
        read_header_end(parser, text);
    }
    if (!is_in_pstore(parser))
        recent_lines_add(&parser->assembly.recent, str_head(text, MAX_MATCHED),
                         parser->sink->at.line);
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    replay_dumps(parser);
    log_demux_flush(&parser->demux);
    write_traces(parser, false);
    parser->assembly.recent.count = 0;
    parser->restorer.last_minute.len = 0;
    parser->duplicates.line.len = 0;
    parser->duplicates.was_repeated = false;
}

static void finish(void *state)
{
    struct parser *parser = state;
    array_for_each(host, &parser->demux.hosts) {
        if (log_host_number_boots(*host) && parser->is_live)
            sink_note(parser->sink, &out_of_order);
    }
    write_traces(parser, true);
    trace_writer_finish(&parser->writer, &parser->assembly.years);
}

/* Ends the traces that have had no line for a while, and shows the rows that are ready. */
static void show_rows(struct parser *parser, int64_t now)
{
    const struct kernel_settings *settings = parser->assembly.settings;
    parser->is_live = true;
    struct location first_open = log_demux_settle(&parser->demux, now);
    write_traces(parser, false);
    trace_writer_release_rows(&parser->writer, first_open);
    if (settings->table->len)
        settings->show_rows(buffer_str(settings->table));
    settings->table->len = 0;
}

/* `now` moves in fixed steps, so that a slow reader of the rows, or a suspension, ends no trace. */
void kernel_follow_log(void *state, struct source *source)
{
    struct parser *parser = state;
    struct reader reader = {.source = source};
    struct block block = {0};
    int64_t now = 0;
    int64_t due = 0;
    while (!parser->sink->failure.status) {
        if (source->is_followed && nanoseconds_now(CLOCK_MONOTONIC) >= due) {
            show_rows(parser, now);
            now += FOLLOW_INTERVAL;
            due = nanoseconds_now(CLOCK_MONOTONIC) + FOLLOW_INTERVAL;
        }
        if (!reader_next(&reader, &block, NULL))
            break;
        format_feed(&kernel_format, parser, parser->sink, &block);
    }
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
}

const struct format kernel_format = {
    .signature = &kernel_signature,
    .record = "call trace",
    .settings_size = sizeof(struct kernel_settings),
    .create = create,
    .line = read_line,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
