#include "collapse/perf/text/parser.h"

#include "collapse/perf/stage/event_name.h"
#include "collapse/perf/stage/events.h"
#include "collapse/perf/text/deferred.h"
#include "collapse/perf/text/frame_namer.h"
#include "collapse/perf/text/inlined_run.h"
#include "collapse/perf/text/known_tasks.h"
#include "collapse/perf/text/line.h"
#include "collapse/perf/text/weigher.h"
#include "collapse/signatures.h"

enum state {
    BETWEEN_SAMPLES,
    AFTER_DOUBTFUL_LINE, /* a header if a frame comes next, and otherwise noise */
    AFTER_HEADER,
    IN_CHAIN,
    IN_TABBED_CHAIN, /* as perf prints it, so that a line with no tab is no frame */
};

enum sample_part {
    WHOLE_SAMPLE,
    SAMPLE_WITH_COOKIE,
    DEFERRED_CHAIN,
};

struct parser {
    const struct perf_settings *settings;
    struct sink *sink;
    struct perf_events events;
    struct frame_namer namer;
    struct known_tasks tasks;
    struct lookup lookup;
    struct switches switches;
    struct weigher *weigher; /* NULL without waits; of several, the first parser's is used */
    struct deferred deferred;

    enum state state;
    struct location start; /* of the open sample or the doubtful line */
    struct buffer held;    /* the header's payload, a deferred chain's tid, or the doubtful line */
    struct perf_sample sample;
    enum sample_part part;
    uint64_t cookie;
    struct inlined_run inlined;
    bool in_java;
    bool wants_source; /* the last frame could take a source line */
};

static const struct note_kind noise = {"line", "left out for being neither a sample nor a frame",
                                       "keep perf's messages (2>) out of its output"};
static const struct note_kind lost = {"record", "of lost samples in the recording",
                                      "record with a larger -m or a lower -F"};
static const struct note_kind cut_line = {"line", "cut short, and folded with no module", NULL};
static const struct note_kind unmerged = {"sample", "without the deferred user frames",
                                          "print without --no-merge-callchains to measure waits"};

static bool weighs_waits(const void *settings)
{
    return waiting_is_wanted(&((const struct perf_settings *)settings)->sample.waiting);
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->settings = settings;
    parser->sink = sink;
    perf_events_init(&parser->events, &parser->settings->sample, sink);
    parser->switches.roles.events = &parser->events;
    if (weighs_waits(settings))
        parser->weigher = weigher_create(&parser->events);
    parser->deferred.events = &parser->events;
    parser->namer = (struct frame_namer){.naming = &parser->events.naming, .sink = sink};
    parser->lookup = (struct lookup){&parser->events.naming, parser->settings->debug_info,
                                     .adds_context = parser->settings->context};
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    weigher_destroy(parser->weigher);
    switches_deinit(&parser->switches);
    deferred_deinit(&parser->deferred);
    perf_events_deinit(&parser->events);
    frame_namer_deinit(&parser->namer);
    known_tasks_deinit(&parser->tasks);
    lookup_deinit(&parser->lookup);
    buffer_deinit(&parser->held);
    frame_list_deinit(&parser->sample.stack);
    free(parser);
}

static void take_cookie(struct parser *parser, struct str line)
{
    /* The weighing of waits needs each stack at once. */
    if (parser->weigher)
        sink_note(parser->sink, &unmerged);
    else if (!parser->sample.is_cut && str_hex_to_u64(str_take_word(&line), &parser->cookie))
        parser->part = SAMPLE_WITH_COOKIE;
}

static void take_oddity(struct parser *parser, const struct cached_frame *frame, struct str line)
{
    if (frame->oddity == FRAME_COOKIE)
        take_cookie(parser, line);
    else if (frame->oddity == FRAME_CUT)
        sink_note(parser->sink, &cut_line);
    if (frame->oddity == FRAME_INLINED || parser->inlined.is_open)
        inlined_run_take(&parser->inlined, &parser->events.naming, line,
                         &parser->sample.stack.frames);
}

static inline void push_frame(struct parser *parser, const struct cached_frame *frame,
                              struct str line)
{
    if (frame->oddity || parser->inlined.is_open)
        take_oddity(parser, frame, line);
    perf_sample_push(&parser->sample, parser->sink, frame->names, frame->name_count, frame->traits);
}

/* Adds the line to the open sample, if it is a frame. */
static inline bool add_frame(struct parser *parser, struct str line)
{
    const struct cached_frame *frame = frame_namer_find(&parser->namer, line, parser->in_java);
    if (!frame)
        return false;
    parser->wants_source = !parser->sample.is_cut;
    size_t first = parser->sample.stack.frames.count;
    push_frame(parser, frame, line);
    if (parser->lookup.info.resolve && parser->wants_source)
        lookup_take_frame(&parser->lookup, line, first, &parser->sample);
    return true;
}

static bool add_chain_frame(struct parser *parser, struct str line)
{
    if (!add_frame(parser, line))
        return false;
    parser->state = line.data[0] == '\t' ? IN_TABBED_CHAIN : IN_CHAIN;
    return true;
}

/* With no call chain, the sampled address stands in the header. */
static void add_payload_frame(struct parser *parser)
{
    struct str frame = header_payload_frame(buffer_str(&parser->held));
    if (frame.len)
        add_frame(parser, frame);
}

static void add_sample(struct parser *parser)
{
    struct deferred *deferred = &parser->deferred;
    if (parser->part == DEFERRED_CHAIN)
        deferred_add_chain(deferred, &parser->sample, parser->cookie, buffer_str(&parser->held));
    else if (parser->part == SAMPLE_WITH_COOKIE)
        deferred_add_sample(deferred, &parser->sample, parser->cookie, parser->start);
    else if (parser->weigher)
        switches_end_sample(&parser->switches, &parser->sample);
    else
        perf_events_add(&parser->events, &parser->sample, parser->start);
}

static void end_sample(struct parser *parser)
{
    if (parser->state == AFTER_HEADER && !parser->sample.stack.frames.count)
        add_payload_frame(parser);

    if (parser->state == AFTER_DOUBTFUL_LINE)
        notes_count(&parser->sink->notes, &noise, 1, parser->start);
    else if (parser->state != BETWEEN_SAMPLES)
        add_sample(parser);
    parser->state = BETWEEN_SAMPLES;
}

static void start_sample(struct parser *parser, const struct header *header, name_id task,
                         struct location at)
{
    uint64_t period = 0;
    if (header->period.len && !str_to_u64(header->period, &period))
        sink_fail(parser->sink, STATUS_FAILED, "the period overflows the limit of 2^64 - 1");

    struct perf_events *events = &parser->events;
    perf_sample_start(&parser->sample, perf_events_find(events, header->event), task,
                      weight_of(period ? period : 1));
    if (sink_keeps_times(parser->sink))
        parser->sample.has_time = time_parse_seconds(header->time, &parser->sample.time);
    parser->state = AFTER_HEADER;
    parser->part = WHOLE_SAMPLE;
    parser->start = at;
    parser->in_java = task_is_java(&header->task);
    parser->inlined.is_open = false;
    lookup_start_sample(&parser->lookup);
    parser->wants_source = false;
    if (parser->weigher)
        switches_start_sample(&parser->switches, header, &parser->sample, at);
}

static void start_deferred_chain(struct parser *parser, const struct header *header, name_id task)
{
    start_sample(parser, header, task, parser->sink->at);
    parser->state = IN_CHAIN;
    parser->part = DEFERRED_CHAIN;
    buffer_set(&parser->held, header->task.tid);
}

static void take_header(struct parser *parser, const struct header *header, name_id task)
{
    end_sample(parser);
    struct str what = header->event.len ? header->event : str_trim_start(header->payload);
    if (header_payload_cookie(header->payload, &parser->cookie)) {
        start_deferred_chain(parser, header, task);
        return;
    }
    if (!is_side_band(what)) {
        start_sample(parser, header, task, parser->sink->at);
        buffer_set(&parser->held, header->payload);
        return;
    }
    if (str_starts_with(what, STR("PERF_RECORD_LOST")))
        sink_note(parser->sink, &lost);
    if (parser->weigher)
        switches_take_record(&parser->switches, header);
}

/* A frame with no sure header above it. */
static void take_first_frame(struct parser *parser, struct str line)
{
    struct header header = {0};
    bool has_header = parser->state == AFTER_DOUBTFUL_LINE;
    if (has_header)
        header_parse(buffer_str(&parser->held), &header);
    start_sample(parser, &header, naming_task(&parser->events.naming, &header.task),
                 has_header ? parser->start : parser->sink->at);
    add_chain_frame(parser, line);
    if (!has_header && perf_line_is_lone_frame(line))
        end_sample(parser);
}

static void take_line_between_samples(struct parser *parser, struct str line)
{
    struct str source;
    if (perf_line_is_sure_frame(line)) {
        take_first_frame(parser, line);
    } else if (!str_starts_with(line, STR("  ")) ||
               !source_line_parse(without_later_fields(line), &source)) {
        end_sample(parser);
        parser->state = AFTER_DOUBTFUL_LINE;
        parser->start = parser->sink->at;
        buffer_set(&parser->held, line);
    }
}

static void take_source(struct parser *parser, struct str source)
{
    if (!parser->settings->sample.source_lines)
        return;
    name_list *frames = &parser->sample.stack.frames;
    if (!frames->count)
        add_payload_frame(parser);
    if (parser->wants_source && frames->count &&
        !lookup_take_source(&parser->lookup, source, &parser->sample))
        array_last(frames) = naming_with_source(&parser->events.naming, array_last(frames), source);
    parser->wants_source = false;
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
    if (parser->state == AFTER_HEADER && parser->held.len) {
        struct event_name name =
            event_name_split(names_text(&parser->events.names, parser->sample.event));
        if (event_is_tracepoint(&name))
            return;
    }
    end_sample(parser);
}

static void take_new_header(struct parser *parser, struct str line, const struct header *header)
{
    struct naming *naming = &parser->events.naming;
    if (header->time.len)
        known_tasks_learn(&parser->tasks, naming, line, header);
    take_header(parser, header, naming_task(naming, &header->task));
}

static bool take_known_header(struct parser *parser, struct str line)
{
    struct str time;
    struct known_task *known = known_tasks_find(&parser->tasks, line, &time);
    if (!known)
        return false;
    end_sample(parser);
    struct str after_time = str_skip(line, (size_t)(time.data - line.data) + time.len);
    if (!parser->weigher || !switches_take_known(&parser->switches, known, time, after_time)) {
        struct header header;
        header_parse_rest(line, &known->task, time, &header);
        take_header(parser, &header, known->label);
    }
    return true;
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    bool in_sample = parser->state >= AFTER_HEADER;
    if (in_sample && str_first(line) == '\t' && add_chain_frame(parser, line))
        return;
    if (take_known_header(parser, line))
        return;

    struct header header;
    if (!line.len)
        take_blank_line(parser);
    else if (perf_line_is_sure_header(line, &header))
        take_new_header(parser, line, &header);
    else if (perf_line_says_nothing(line))
        return;
    else if (in_sample)
        take_line_in_sample(parser, line);
    else
        take_line_between_samples(parser, line);
}

/* Most frames follow the same function as they did last time. Looked-up ones need more care. */
static void take_foreseen(struct parser *parser, struct str *lines)
{
    if (parser->state != IN_TABBED_CHAIN || parser->lookup.info.resolve ||
        parser->settings->sample.source_lines)
        return;
    struct str rest = *lines;
    const struct cached_frame *frame;
    while ((frame = frame_namer_take_foreseen(&parser->namer, &rest, parser->in_java))) {
        parser->sink->at.line++;
        push_frame(parser, frame, (struct str){lines->data, lines->len - rest.len - 1});
        *lines = rest;
    }
}

static void take_lines(void *state, struct str line)
{
    struct parser *parser = state;
    parse_line(parser, line);
    take_foreseen(parser, &parser->sink->unread);
}

static void end_file(void *state)
{
    struct parser *parser = state;
    end_sample(parser);
    deferred_end_block(&parser->deferred);
}

static void pass_on(void *first, void *state, bool ends_file)
{
    weigher_take(((struct parser *)first)->weigher, &((struct parser *)state)->switches, ends_file);
}

static void merge(void *into, const void *from)
{
    struct parser *own = into;
    const struct parser *other = from;
    perf_events_merge(&own->events, &other->events);
    deferred_merge(&own->deferred, &other->deferred);
}

static void finish(void *state)
{
    struct parser *parser = state;
    deferred_finish(&parser->deferred);
    if (parser->weigher)
        weigher_finish(parser->weigher, &parser->events);
    perf_events_finish(&parser->events);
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
    .end_of_file = end_file,
    .finish = finish,
    .destroy = destroy,
    .parallel = &(const struct parallel_parsing){perf_lines_find_cut, merge},
};

struct format perf_format_for(const struct perf_settings *settings)
{
    static const struct parallel_parsing in_order = {perf_lines_find_cut, merge, pass_on};
    struct format format = perf_format;
    if (weighs_waits(settings))
        format.parallel = &in_order;
    return format;
}
