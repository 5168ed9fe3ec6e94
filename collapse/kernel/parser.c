/* Takes each line through the stages that docs/architecture.md lists, up to its stream. */
#include "collapse/kernel/parser.h"

#include "collapse/kernel/demux.h"
#include "collapse/kernel/glance.h"
#include "collapse/kernel/pstore.h"
#include "collapse/kernel/restorer.h"
#include "collapse/kernel/splitter.h"
#include "collapse/signatures.h"

/* Mail wraps lines at about these widths, and quoted-printable ends a line with '=' at 76. */
#define MIN_WRAP_WIDTH 70
#define MAX_WRAP_WIDTH 80

/* Two consoles on one port, or two syslog rules for one file, write every line twice. */
struct duplicate_filter {
    struct buffer line; /* the last that a rule matched */
    bool was_repeated;  /* that line has come a second time */
    bool is_expected;   /* the line before it came twice too */
};

struct parser {
    struct sink *sink;
    struct classifier classifier;
    struct restorer restorer;
    struct unwrapper *unwrapper;
    struct splitter splitter;
    struct recent_lines recent;
    uint64_t last_header_line;
    struct buffer joined;
    struct duplicate_filter duplicates;
    struct pstore pstore;
    struct log_demux demux;
    struct trace_writer writer;
};

/* A message that some rule matched, and what follows it in its line. */
struct known_line {
    row_set candidates;
    struct log_line line;
    struct log_match match;
    struct line_rest rest;
};

static const struct note_kind unreadable = {"call trace", "left out for its unknown line prefix",
                                            "remove the prefix with sed or cut"};

static const struct note_kind foreign_frame = {
    "frame", "left out for standing in another program's message",
    "if that relays a console, remove its prefix with sed"};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->sink = sink;
    classifier_init(&parser->classifier);
    parser->unwrapper = unwrapper_create();
    restorer_init(&parser->restorer);
    splitter_init(&parser->splitter);
    recent_lines_init(&parser->recent);
    trace_writer_init(&parser->writer, settings, sink);
    parser->demux = (struct log_demux){.writer = &parser->writer, .recent = &parser->recent};
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    log_demux_flush(&parser->demux);
    buffer_deinit(&parser->duplicates.line);
    pstore_clear(&parser->pstore);
    classifier_deinit(&parser->classifier);
    unwrapper_destroy(parser->unwrapper);
    restorer_deinit(&parser->restorer);
    splitter_deinit(&parser->splitter);
    recent_lines_deinit(&parser->recent);
    buffer_deinit(&parser->joined);
    trace_writer_deinit(&parser->writer);
    log_demux_deinit(&parser->demux);
    free(parser);
}

static bool classify(struct parser *parser, struct known_line *known)
{
    return classifier_match(&parser->classifier, known->candidates, known->line.message,
                            &known->match);
}

/* Cuts an unwrapped line down to its first message. */
static bool classify_first(struct parser *parser, struct known_line *known)
{
    known->line.message = splitter_take_first(&parser->splitter, known->line.message, &known->rest);
    return classify(parser, known);
}

/* Moves on to the line's next message that a rule matches. */
static bool classify_next(struct parser *parser, struct known_line *known)
{
    struct line_rest *rest = &known->rest;
    while (rest->words.len || rest->lines.len) {
        if (rest->words.len) {
            known->line.message = splitter_take_words(&parser->splitter, &rest->words);
            if (classify(parser, known))
                return true;
            continue;
        }
        bool is_kernels = unwrapper_strip_next(parser->unwrapper, rest->lines, &known->line);
        if (classify_first(parser, known) && is_kernels)
            return true;
    }
    return false;
}

static bool recognise(struct parser *parser, struct str text, size_t prefix_len,
                      struct known_line *known)
{
    known->candidates = prefilter_scan(&parser->classifier.prefilter, str_skip(text, prefix_len));
    return known->candidates && unwrapper_strip(parser->unwrapper, text, &known->line) &&
           (classify_first(parser, known) || classify_next(parser, known));
}

static bool is_separator(char c)
{
    return is_blank(c) || c == ',' || c == ';' || c == '|';
}

/* Whether the rest of a line may hold more than its rule has read. */
static bool may_go_on(enum line_role role, struct str rest)
{
    if (role == ROLE_FRAME || role == ROLE_PC)
        return str_first(rest) == '[' || str_contains(rest, STR("/0x"));
    return role == ROLE_STACK_OPENS || role == ROLE_STACK_CLOSES || role == ROLE_TITLE;
}

/*
 * Up to 4.9 stack changes share a line with a frame: "<EOE>  <IRQ>  [<ffffffff8111e949>] f+0x1".
 * Where line feeds were lost, so do other messages, each perhaps with its time.
 */
static bool recognise_rest(struct parser *parser, struct known_line *known)
{
    size_t read = pattern_group(known->match.pattern, 0).len;
    struct str rest = str_skip(known->line.message, read);
    str_take_while(&rest, is_separator);
    if (!rest.len || !may_go_on(known->match.rule->role, rest))
        return false;

    struct log_line next = known->line;
    bool is_unwrapped =
        str_first(rest) == '[' && unwrapper_strip_next(parser->unwrapper, rest, &next);
    known->line.message = is_unwrapped ? next.message : rest;
    return classify(parser, known);
}

static void refuse_encoded(struct parser *parser)
{
    sink_fail(parser->sink, STATUS_MISUSE,
              "this is quoted-printable mail; decode it with python3 -m quopri -d");
}

/* Above all else, the line names the first boot and begins no other. */
static void read_journal_boot(struct parser *parser)
{
    if (parser->recent.count || parser->demux.hosts.count)
        log_demux_begin_boot(&parser->demux);
}

static void dispatch(struct parser *parser, struct known_line *known)
{
    do {
        enum line_role role = known->match.rule->role;
        if (role == ROLE_JOURNAL_BOOT)
            read_journal_boot(parser);
        else if (role == ROLE_ODD_TITLE)
            sink_note(parser->sink, &unreadable);
        else if (role == ROLE_ENCODED)
            refuse_encoded(parser);
        else
            log_demux_read(&parser->demux, &known->line, &known->match);
    } while (recognise_rest(parser, known) || classify_next(parser, known));
}

static void replay_dumps(struct parser *parser)
{
    uint64_t current = parser->sink->at.line;
    pstore_sort(&parser->pstore);
    array_for_each(held, &parser->pstore.lines) {
        /* A dump starts anywhere, so its first frames are not the last trace's. */
        if (held == parser->pstore.lines.items)
            log_demux_flush(&parser->demux);
        else if (held->part.dump != held[-1].part.dump)
            log_demux_rewind(&parser->demux);

        struct known_line known;
        parser->sink->at.line = held->number;
        if (recognise(parser, held->text, 0, &known))
            dispatch(parser, &known);
    }
    parser->sink->at.line = current;
    pstore_clear(&parser->pstore);
}

static void read_part_header(struct parser *parser, const struct log_match *header)
{
    struct pstore_part part = {log_match_decimal(header, "dump"),
                               log_match_decimal(header, "part")};
    if (pstore_has(&parser->pstore, part))
        replay_dumps(parser);
    pstore_begin_part(&parser->pstore, part);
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

static bool has_soft_break(struct str line)
{
    return str_last(line) == '=' && line.len >= MIN_WRAP_WIDTH && line.len <= MAX_WRAP_WIDTH &&
           !str_ends_with(line, STR("=="));
}

/* Whether quoted-printable has broken a frame or a header, before this line or at its end. */
static bool is_broken(const struct parser *parser, struct str text, const struct known_line *known)
{
    if (has_soft_break(text))
        return true;
    return known->line.is_bare && known->match.rule->role == ROLE_FRAME &&
           !is_blank(text.data[0]) &&
           has_soft_break(recent_lines_before(&parser->recent, parser->sink->at.line));
}

/* Whether the two lines, with `glue` between them, are a header. */
static bool recognise_joined(struct parser *parser, struct str first, const char *glue,
                             struct str second, struct known_line *known)
{
    parser->joined.len = 0;
    buffer_printf(&parser->joined, "%.*s%s%.*s", STR_ARG(first), glue,
                  STR_ARG(str_head(second, MAX_MATCHED)));
    return recognise(parser, buffer_str(&parser->joined), 0, known) &&
           (known->match.rule->role == ROLE_HEADER || known->match.rule->role == ROLE_RELEASE);
}

/* Mail wraps a long header at a blank, and gives its end no prefix. */
static bool recognise_wrapped(struct parser *parser, struct str first, struct str second,
                              struct known_line *known)
{
    struct str rest = second;
    return first.len <= MAX_WRAP_WIDTH && !is_blank(second.data[0]) &&
           first.len + 1 + str_take_word(&rest).len > MIN_WRAP_WIDTH &&
           unwrapper_strip(parser->unwrapper, second, &known->line) && known->line.is_bare &&
           recognise_joined(parser, first, " ", second, known) && !known->line.is_bare;
}

/* Where words have run together, the name takes in what follows it. */
static bool is_whole_task_line(const struct log_match *match)
{
    struct str comm = log_match_text(match, "comm");
    return match->rule->is_task_line && log_match_text(match, "release").len &&
           !str_contains(comm, STR("ainted")) && !str_contains(comm, STR("Kdump"));
}

/*
 * A console may break a task line anywhere: "CPU: 2 PID: 4", then "0312 Comm: job Not tainted
 * 5.10.0 #1". A blank that ended the first line has been trimmed, so both readings are tried.
 */
static bool recognise_broken(struct parser *parser, struct str first, struct str second,
                             struct known_line *known)
{
    if (!str_contains(second, STR(" #")) || !str_contains(first, STR("CPU:")) ||
        str_contains(first, STR(" #")))
        return false;
    return (recognise_joined(parser, first, "", second, known) &&
            is_whole_task_line(&known->match)) ||
           (recognise_joined(parser, first, " ", second, known) &&
            is_whole_task_line(&known->match));
}

/* A line that means nothing on its own may be the end of the header above it. */
static void read_header_end(struct parser *parser, struct str text)
{
    uint64_t number = parser->sink->at.line;
    struct str first = recent_lines_before(&parser->recent, number);
    /* Lines with a prefix start alike. In a log with none, "Comm:" may follow "CPU:". */
    if (!first.len || !text.len || (first.data[0] == text.data[0] && first.data[0] != 'C'))
        return;
    struct known_line known;
    if (recognise_wrapped(parser, first, text, &known) ||
        recognise_broken(parser, first, text, &known)) {
        known.line.completes_header = parser->last_header_line + 1 == number;
        log_demux_read(&parser->demux, &known.line, &known.match);
    }
}

static void read_known_line(struct parser *parser, struct str text, struct known_line *known)
{
    enum line_role role = known->match.rule->role;
    if (role == ROLE_HEADER)
        parser->last_header_line = parser->sink->at.line;
    if (is_duplicate(&parser->duplicates, text, role))
        return;
    if (is_broken(parser, text, known))
        refuse_encoded(parser);
    else if (role == ROLE_PSTORE_PART)
        read_part_header(parser, &known->match);
    else if (!parser->pstore.is_holding)
        dispatch(parser, known);
    else if (!pstore_hold(&parser->pstore, text, parser->sink->at.line))
        replay_dumps(parser);
}

/* In a message of the kernel's, some rule takes whatever looks like a frame. */
static void skip_line(struct parser *parser, struct str text)
{
    if (line_ends_in_frame(text))
        sink_note(parser->sink, &foreign_frame);
}

/* Any line may show a reboot. To unwrap each is slow, so a known host's name is taken on sight. */
static void read_uptime(struct parser *parser, struct str text, const struct line_glance *glance)
{
    if (glance->seconds_up == NO_TIME)
        return;
    struct log_host *host = log_demux_known_host(&parser->demux, glance->host);
    struct log_line line;
    if (!host && unwrapper_strip(parser->unwrapper, text, &line) && line.time.uptime != NO_TIME)
        host = log_demux_host(&parser->demux, &line);
    /* A CPU that comes online prints its first lines before its clock is set. */
    if (!host || !glance->seconds_up)
        return;
    log_host_read_uptime(host, glance->seconds_up);
    if (parser->writer.counts_boots &&
        !history_add_uptime(&host->history, parser->sink->at.input, host->boot,
                            glance->seconds_up) &&
        unwrapper_strip(parser->unwrapper, text, &line))
        log_demux_add_to_history(&parser->demux, host, &line, NULL);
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
    text = restorer_restore(&parser->restorer, text);
    if (text.data != as_read)
        glance_at_line(text, &glance);

    struct known_line known;
    if (recognise(parser, text, glance.prefix_len, &known)) {
        bool is_frame = known.match.rule->role == ROLE_FRAME;
        read_known_line(parser, text, &known);
        if (is_frame)
            return;
    } else if (!parser->pstore.is_holding) {
        if (known.candidates)
            skip_line(parser, text);
        read_uptime(parser, text, &glance);
        read_header_end(parser, text);
    }
    if (!parser->pstore.is_holding)
        recent_lines_add(&parser->recent, str_head(text, MAX_MATCHED), parser->sink->at.line);
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    replay_dumps(parser);
    log_demux_flush(&parser->demux);
    parser->recent.count = 0;
    parser->restorer.last_minute.len = 0;
    parser->duplicates.line.len = 0;
    parser->duplicates.was_repeated = false;
}

static void finish(void *state)
{
    struct parser *parser = state;
    array_for_each(host, &parser->demux.hosts)
        trace_writer_number_boots(&parser->writer, *host);
    trace_writer_finish(&parser->writer);
}

void kernel_parser_catch_up(void *state, int64_t now)
{
    struct parser *parser = state;
    parser->writer.is_live = true;
    trace_table_release(&parser->writer.table, log_demux_settle(&parser->demux, now));
}

struct sink *kernel_parser_sink(void *state)
{
    struct parser *parser = state;
    return parser->sink;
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
