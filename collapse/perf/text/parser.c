#include "collapse/perf/text/parser.h"

#include "collapse/perf/text/chain.h"
#include "collapse/perf/text/task_events.h"
#include "collapse/signatures.h"

#define SHOW_RECORDS "perf script --show-switch-events --show-task-events --show-lost-events"

/* With a CPU among the columns, there may be as many known tasks as threads times CPUs. */
#define MAX_KNOWN_TASK_BYTES ((size_t)2 << 20)

enum sample_state {
    BETWEEN_SAMPLES,
    AFTER_DOUBTFUL_LINE, /* a header if a frame comes next, and otherwise noise */
    AFTER_HEADER,
    IN_CHAIN,
    IN_TABBED_CHAIN, /* as perf prints it, so that a line with no tab is no frame */
};

struct parser {
    const struct perf_settings *settings;
    struct sink *sink;
    bool weighs_waits;
    struct naming naming;
    known_tasks tasks;
    struct debug_frames debug_frames;
    struct text_batch batch;

    enum sample_state state;
    struct parsed_record open; /* the sample, or the deferred chain, that is being read */
    struct text_chain chain;
    struct buffer held;          /* the header's payload, or the doubtful line */
    struct location doubtful_at; /* of that line */

    struct perf_stage *stage; /* only the first parser has one, from its first batch on */
};

static const struct perf_advice advice = {
    .waiting = {.switches =
                    "record with `" PERF_RECORD_FOR_WAITS "`, and print with `" SHOW_RECORDS "`",
                .stacks = PERF_ADVICE_ON_STACKS ", and add +ip,+sym,+dso to any perf script -F",
                .wakings = PERF_ADVICE_ON_WAKINGS,
                .forks = "print with perf script --show-task-events",
                .losses = PERF_ADVICE_ON_LOSSES},
    .fields = "print trace with perf script -F",
    .chains =
        "give perf record -g, and give any perf script -F the frames too: -F +pid,+ip,+sym,+dso",
};

static const struct note_kind noise = {"line", "left out for being neither a sample nor a frame",
                                       "keep perf's messages (2>) out of its output"};
static const struct note_kind lost = {"record", "of lost samples in the recording",
                                      PERF_ADVICE_ON_LOSSES " or a lower -F"};
static const struct note_kind nameless = {"sample",
                                          "left out for having neither a task nor a frame",
                                          "print comm or ip with perf script -F"};

/* `-F ip,sym` with no call chains: each line is a sample, and has one blank for the tab. */
static bool is_lone_frame(struct str line)
{
    struct str rest = line;
    str_take_word(&rest);
    return str_first(line) == ' ' && line.len - rest.len == strlen(" ffffffff81000cb2");
}

/* Outside a sample, "dd 2201" is no frame, though it starts with a hex number. */
static bool is_sure_frame(struct str line)
{
    struct perf_frame frame;
    bool is_cut;
    return frame_line_parse(line, &frame, &is_cut) &&
           (str_first(line) == '\t' || starts_with_address_column(line) || frame.module.len);
}

static bool is_sure_header(struct str line, struct sample_header *header)
{
    bool is_comment = str_equal(line, STR("#")) || str_starts_with(line, STR("# "));
    return str_first(line) != '\t' && !is_comment && header_parse(line, header);
}

/*
 * A comment, source code after a "|", or the "\t\t[0/net: 4/0xf0000000, ..." below a
 * PERF_RECORD_NAMESPACES. Headers must be ruled out first, since "#timer" may be a comm.
 */
static bool says_nothing(struct str line)
{
    return line.data[0] == '#' || line.data[0] == '|' ||
           (str_starts_with(line, STR("\t\t")) && str_contains(line, STR("/0x")));
}

/* With no call chain, the sampled address stands in the header. */
static void add_payload_frame(struct parser *parser)
{
    struct str frame = header_payload_frame(buffer_str(&parser->held));
    if (frame.len)
        text_chain_add_frame(&parser->chain, frame);
}

static void add_open_record(struct parser *parser)
{
    struct parsed_record *record = &parser->open;
    const struct text_chain *chain = &parser->chain;
    if (record->kind == PARSED_SAMPLE)
        record->sample.cookie = chain->cookie;
    record->sample.leaf = chain->leaf;
    record->is_cut = chain->is_cut;

    if (record->task != NO_NAME || chain->frames.frames.count || record->sample.cookie ||
        parser->weighs_waits) {
        text_batch_add(&parser->batch, record, &chain->frames.frames);
    } else {
        parser->sink->records++;
        notes_count(&parser->sink->notes, &nameless, 1, record->sample.at);
    }
}

static void end_sample(struct parser *parser)
{
    if (parser->state == AFTER_HEADER && !parser->chain.frames.frames.count)
        add_payload_frame(parser);

    if (parser->state == AFTER_DOUBTFUL_LINE)
        notes_count(&parser->sink->notes, &noise, 1, parser->doubtful_at);
    else if (parser->state != BETWEEN_SAMPLES)
        add_open_record(parser);
    parser->state = BETWEEN_SAMPLES;
}

static void open_record(struct parser *parser, enum parsed_kind kind,
                        const struct sample_header *header, struct location at)
{
    parser->open = (struct parsed_record){
        .kind = kind,
        .task = header->task.label,
        .other = NO_NAME,
        .sample = {.cpu = header->task.cpu, .task.tid = header->task.tid, .at = at},
    };
    text_chain_start(&parser->chain, comm_is_java(header->task.ids.comm));
}

static const struct parsed_event *open_event(const struct parser *parser)
{
    return &parser->batch.events.values.items[parser->open.sample.event];
}

static void start_sample(struct parser *parser, const struct sample_header *header,
                         struct location at)
{
    open_record(parser, PARSED_SAMPLE, header, at);
    parser->state = AFTER_HEADER;

    struct perf_sample *sample = &parser->open.sample;
    sample->event = text_batch_event(&parser->batch, header->event);
    if (header->period.len && !str_to_u64(header->period, &sample->period))
        sink_fail(parser->sink, STATUS_FAILED, "the period overflows the limit of 2^64 - 1");
    if (!sample->period)
        sample->period = 1;

    int64_t time;
    if ((parser->weighs_waits || sink_writes_header(parser->sink)) &&
        time_parse_seconds(header->time, &time)) {
        sample->time = time;
        sample->has_time = true;
    }
    if (parser->weighs_waits)
        sched_sample_parse(&parser->naming, header, open_event(parser)->sched_kind, &parser->open);
}

/* `text` is what follows "PERF_RECORD_". */
static void take_side_band(struct parser *parser, const struct sample_header *header,
                           struct str text)
{
    if (str_starts_with(text, STR("LOST")))
        sink_note(parser->sink, &lost);
    if (parser->weighs_waits)
        task_event_parse(&parser->naming, header, text, text_batch_extend(&parser->batch));
}

static void take_header(struct parser *parser, const struct sample_header *header)
{
    end_sample(parser);
    struct str what = header->event.len ? header->event : str_trim_start(header->payload);
    uint64_t cookie;
    if (str_eat_prefix(&what, SIDE_BAND_PREFIX)) {
        take_side_band(parser, header, what);
    } else if (header_payload_cookie(header->payload, &cookie)) {
        open_record(parser, PARSED_CHAIN, header, parser->sink->at);
        parser->open.sample.cookie = cookie;
        parser->state = IN_CHAIN;
        parser->held.len = 0;
    } else {
        start_sample(parser, header, parser->sink->at);
        buffer_set(&parser->held, header->payload);
    }
}

static bool add_chain_frame(struct parser *parser, struct str line)
{
    if (!text_chain_add_frame(&parser->chain, line))
        return false;
    parser->state = line.data[0] == '\t' ? IN_TABBED_CHAIN : IN_CHAIN;
    return true;
}

/* A frame with no sure header above it. */
static void take_first_frame(struct parser *parser, struct str line)
{
    bool has_header = parser->state == AFTER_DOUBTFUL_LINE;
    struct str header_line = has_header ? buffer_str(&parser->held) : STR("");
    struct sample_header header;
    header_parse(header_line, &header);
    header_name_task(&parser->tasks, &parser->naming, header_line, &header);
    start_sample(parser, &header, has_header ? parser->doubtful_at : parser->sink->at);
    add_chain_frame(parser, line);
    if (!has_header && is_lone_frame(line))
        end_sample(parser);
}

static void take_line_between_samples(struct parser *parser, struct str line)
{
    struct str source;
    if (is_sure_frame(line)) {
        take_first_frame(parser, line);
    } else if (!str_starts_with(line, STR("  ")) ||
               !source_line_parse(without_later_fields(line), &source)) {
        end_sample(parser);
        parser->state = AFTER_DOUBTFUL_LINE;
        parser->doubtful_at = parser->sink->at;
        buffer_set(&parser->held, line);
    }
}

static void take_source(struct parser *parser, struct str source)
{
    if (!parser->settings->sample.source_lines)
        return;
    if (!parser->chain.frames.frames.count)
        add_payload_frame(parser);
    text_chain_add_source(&parser->chain, source);
}

static void take_line_in_sample(struct parser *parser, struct str line)
{
    bool may_be_frame = parser->state != IN_TABBED_CHAIN;
    struct str source;
    if (may_be_frame && add_chain_frame(parser, line))
        return;
    line = without_later_fields(line);
    if (source_line_parse(line, &source))
        take_source(parser, source);
    else if (!line.len || (parser->state != AFTER_HEADER && line.data[0] == ' '))
        end_sample(parser); /* " insn: 0f 05" and the like stand in place of the blank line */
    else
        sink_note(parser->sink, &noise);
}

/* A tracepoint's fields may end in a line feed, as the text of a write does. Its chain follows. */
static void take_blank_line(struct parser *parser)
{
    if (parser->state != AFTER_HEADER || !parser->held.len || !open_event(parser)->is_tracepoint)
        end_sample(parser);
}

static void parse_line(struct parser *parser, struct str line)
{
    bool in_sample = parser->state >= AFTER_HEADER;
    if (in_sample && str_first(line) == '\t' && add_chain_frame(parser, line))
        return;

    struct sample_header header;
    if (!line.len) {
        take_blank_line(parser);
    } else if (header_parse_known(&parser->tasks, line, &header)) {
        take_header(parser, &header);
    } else if (is_sure_header(line, &header)) {
        header_name_task(&parser->tasks, &parser->naming, line, &header);
        take_header(parser, &header);
    } else if (says_nothing(line)) {
        return;
    } else if (in_sample) {
        take_line_in_sample(parser, line);
    } else {
        take_line_between_samples(parser, line);
    }
}

static void take_lines(void *state, struct str line)
{
    struct parser *parser = state;
    parse_line(parser, line);
    if (parser->state == IN_TABBED_CHAIN)
        text_chain_add_expected(&parser->chain);
}

static void end_block(void *parser)
{
    end_sample(parser);
}

/* No sample is open before a sure header, nor at the blank line below a chain. */
static size_t find_cut(struct str lines)
{
    size_t blank = 0; /* where the line below starts, if it is blank */
    for (size_t start = lines.len; start > 0;) {
        start = str_find_last_byte(str_head(lines, start - 1), '\n') + 1;
        struct str rest = str_skip(lines, start);
        struct str line = lines_take(&rest);
        struct sample_header header;
        if (line.len && is_sure_header(line, &header))
            return start;
        if (blank && is_sure_frame(line))
            return blank;
        blank = line.len ? 0 : start;
    }
    return 0;
}

static struct perf_stage *stage_of(struct parser *first)
{
    if (!first->stage) {
        first->stage = memory_new(1, sizeof *first->stage);
        first->sink->at = (struct location){0}; /* a fault in --sleepers is not in the input */
        perf_stage_init(first->stage, &first->settings->sample, first->sink, &advice);
    }
    return first->stage;
}

static void pass_on(void *first, void *state, bool ends_file)
{
    struct parser *parser = state;
    struct location end = parser->sink->at;
    struct perf_stage *stage = stage_of(first);
    text_batch_hand_over(&parser->batch, stage);
    stage->sink->at = end;
    sink_merge_failure(stage->sink, parser->sink);
    if (ends_file && !stage->sink->failure.status)
        perf_stage_end_file(stage);
}

static void *create(const void *settings, struct sink *sink)
{
    const struct perf_settings *own = settings;
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){
        .settings = own,
        .sink = sink,
        .weighs_waits = waiting_is_wanted(&own->sample.waiting),
        .naming = {.settings = &own->sample, .sink = sink},
        .tasks.keys.max_bytes = MAX_KNOWN_TASK_BYTES,
        .debug_frames = {&parser->naming, own->finder, .adds_context = own->context},
        .batch.sink = sink,
    };
    text_chain_init(&parser->chain, &parser->naming,
                    own->finder.find ? &parser->debug_frames : NULL);
    return parser;
}

static void finish(void *first)
{
    perf_stage_finish(stage_of(first));
}

static void destroy(void *state)
{
    struct parser *parser = state;
    if (parser->stage)
        perf_stage_deinit(parser->stage);
    free(parser->stage);
    buffer_deinit(&parser->held);
    text_chain_deinit(&parser->chain);
    text_batch_deinit(&parser->batch);
    debug_frames_deinit(&parser->debug_frames);
    memo_deinit(&parser->tasks);
    naming_deinit(&parser->naming);
    free(parser);
}

const struct format perf_format = {
    .signature = &perf_signature,
    .record = "sample",
    .settings_size = sizeof(struct perf_settings),
    .refuses_at_once = true,
    .wrong_text = "no line is a sample, so this is not perf script output; use `perf script`, not "
                  "`perf report`, or try collapse-guess",
    .create = create,
    .line = take_lines,
    .end_of_file = end_block,
    .finish = finish,
    .destroy = destroy,
    .parallel = &(const struct parallel_parsing){.find_cut = find_cut, .pass_on = pass_on},
};
