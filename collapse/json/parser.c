/* Where each format keeps its values, and how they become the parts of a profile. */
#include "collapse/json/parser.h"

#include "collapse/json/speedscope.h"
#include "collapse/json/walk.h"
#include "collapse/signatures.h"

/* clang-format off */
enum json_place {
    DOCUMENT = DOCUMENT_PLACE,
    /* Texts, which are kept until their object ends: of an event or a sample, and of a frame. */
    PHASE, NAME, TIME, DURATION, CPU_DURATION, PID, TID, ID, STACK, THREAD_NAME, START,
    FUNCTION, SCRIPT, LINE, LINE_FROM_0,
    TEXTS,
    /* V8 */
    NODES = TEXTS, NODE, CALL_FRAME, NODE_ID, PARENT_ID, HITS, BYTES,
    SAMPLES, SAMPLE, DELTAS, DELTA, TIMESTAMPS, TIMESTAMP,
    /* Traces */
    EVENTS, EVENT, ARGS, DATA, CHUNK,
    /* speedscope */
    SHARED, FRAMES, FRAME, PROFILES, PROFILE, PROFILE_NAME, UNIT, START_VALUE, END_VALUE,
    STACKS, STACK_FRAMES, FRAME_INDEX, WEIGHTS, WEIGHT, MARKS, MARK,
};

/* A profile of V8 is a whole file, or comes in chunks within a trace's events. */
#define V8 (AT(DOCUMENT) | AT(CHUNK))
#define CALL (AT(NODE) | AT(CALL_FRAME))
#define TIMED (AT(EVENT) | AT(SAMPLE))

static const struct json_rule rules[] = {
    /* {"nodes": [{"id": 1, "callFrame": {...}, "children": [2]}], "samples": [2], "timeDeltas": [9]} */
    {V8, "nodes", NODES},           {AT(NODES), ANY_KEY, NODE},     {V8, "head", NODE},
    {AT(NODE), "id", NODE_ID},      {AT(NODE), "parent", PARENT_ID}, {AT(NODE), "children", NODES},
    {AT(NODE), "hitCount", HITS},   {AT(NODE), "selfSize", BYTES},  {AT(NODE), "callFrame", CALL_FRAME},
    {CALL, "functionName", FUNCTION},          {CALL, "url", SCRIPT},
    {AT(NODE), "lineNumber", LINE},            {AT(CALL_FRAME), "lineNumber", LINE_FROM_0},
    {V8, "samples", SAMPLES},                  {AT(SAMPLES), ANY_KEY, SAMPLE},
    {V8 | AT(DATA), "timeDeltas", DELTAS},     {AT(DELTAS), ANY_KEY, DELTA},
    {V8 | AT(DATA), "startTime", START},
    {V8, "timestamps", TIMESTAMPS},            {AT(TIMESTAMPS), ANY_KEY, TIMESTAMP},

    /* {"traceEvents": [{"ph": "X", "name": "draw", "ts": 5, "dur": 2}]}, or that array alone */
    {AT(DOCUMENT), "traceEvents", EVENTS},     {AT(DOCUMENT) | AT(EVENTS), ANY_KEY, EVENT},
    {TIMED, "ts", TIME},            {TIMED, "pid", PID},            {TIMED, "tid", TID},
    {AT(EVENT), "ph", PHASE},       {AT(EVENT), "name", NAME},      {AT(EVENT), "id", ID},
    {AT(EVENT), "dur", DURATION},   {AT(EVENT), "tdur", CPU_DURATION},
    {AT(EVENT), "args", ARGS},      {AT(ARGS), "name", THREAD_NAME},
    {AT(ARGS), "data", DATA},       {AT(DATA), "cpuProfile", CHUNK},
    {TIMED, "sf", STACK},           {AT(DOCUMENT), "stackFrames", NODES}, {AT(NODE), "name", FUNCTION},

    /* {"shared": {"frames": [{"name": "draw"}]}, "profiles": [{"samples": [[0]], "weights": [2]}]} */
    {AT(DOCUMENT), "shared", SHARED}, {AT(SHARED), "frames", FRAMES}, {AT(FRAMES), ANY_KEY, FRAME},
    {AT(FRAME), "name", FUNCTION},  {AT(FRAME), "file", SCRIPT},    {AT(FRAME), "line", LINE},
    {AT(DOCUMENT), "profiles", PROFILES},      {AT(PROFILES), ANY_KEY, PROFILE},
    {AT(PROFILE), "name", PROFILE_NAME},       {AT(PROFILE), "unit", UNIT},
    {AT(PROFILE), "startValue", START_VALUE},  {AT(PROFILE), "endValue", END_VALUE},
    {AT(PROFILE), "samples", STACKS},          {AT(STACKS), ANY_KEY, STACK_FRAMES},
    {AT(STACK_FRAMES), ANY_KEY, FRAME_INDEX},
    {AT(PROFILE), "weights", WEIGHTS},         {AT(WEIGHTS), ANY_KEY, WEIGHT},
    {AT(PROFILE), "events", MARKS},            {AT(MARKS), ANY_KEY, MARK},
    {AT(MARK), "type", PHASE},      {AT(MARK), "at", TIME},         {AT(MARK), "frame", STACK},
    {0},
};
/* clang-format on */

static const struct note_kind untimed = {"event", "left out for having no time"};
static const struct note_kind cut = {"event", "left out for being cut by the end of the file"};

struct parser {
    const struct json_settings *settings;
    struct sink *sink;

    /* The rest is of the current file. */
    struct buffer texts[TEXTS];
    struct buffer scratch;

    struct json_profile profile;
    struct speedscope speedscope;
    node_list open_nodes;
    size_t first_node; /* of the current event */
    bool has_known_key;

    /* V8's samples and the times between them, held until their track is known. */
    name_list sampled;
    ARRAY(int64_t) deltas;
    int64_t last_timestamp;
};

static struct str text_at(const struct parser *parser, enum json_place place)
{
    return buffer_str(&parser->texts[place]);
}

static void forget_texts(struct parser *parser, enum json_place first, enum json_place last)
{
    for (enum json_place place = first; place <= last; place++)
        parser->texts[place].len = 0;
}

/* 0 for what is negative, or no number. */
static weight_t weight_in(struct str text)
{
    weight_t weight;
    return weight_parse(text, &weight) ? weight : 0;
}

static uint32_t index_in(struct str text)
{
    uint64_t index;
    return str_to_u64(text, &index) && index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
}

/* From µs to ns. */
static int64_t time_in(struct str text)
{
    int64_t sign = str_eat_prefix(&text, STR("-")) ? -1 : 1;
    uint64_t whole;
    if (str_to_u64(text, &whole) && whole < MAX_TIME / 1000)
        return sign * (int64_t)whole * 1000;
    weight_t time = (weight_in(text) + WEIGHT_ONE / 2000) / (WEIGHT_ONE / 1000);
    return sign * (time < MAX_TIME ? (int64_t)time : MAX_TIME);
}

/* Functions with no name are told apart by where they are. */
static name_id name_frame(struct parser *parser)
{
    struct frame frame = {.function = text_at(parser, FUNCTION)};
    struct str script = text_at(parser, SCRIPT);
    bool is_from_0 = text_at(parser, LINE_FROM_0).len;
    uint32_t line = index_in(text_at(parser, is_from_0 ? LINE_FROM_0 : LINE));
    if ((parser->settings->source_lines || !frame.function.len) && script.len &&
        line != UINT32_MAX) {
        parser->scratch.len = 0;
        buffer_add_u64(&parser->scratch, (uint64_t)line + is_from_0);
        frame.file = str_basename(str_head(script, str_find_byte(script, '?')));
        frame.line = buffer_str(&parser->scratch);
    }
    if (!frame.function.len)
        frame.function = STR("(anonymous)");
    forget_texts(parser, FUNCTION, LINE_FROM_0);
    return sink_frame(parser->sink, &frame);
}

static struct call_node *open_node(struct parser *parser)
{
    return &parser->profile.nodes.items[array_last(&parser->open_nodes)];
}

/* Names the open node, if its texts have come. Those of its children would overwrite them. */
static void name_node(struct parser *parser)
{
    if (!parser->open_nodes.count || !(parser->texts[FUNCTION].len || parser->texts[SCRIPT].len))
        return;
    bool is_root = str_equal(text_at(parser, FUNCTION), STR("(root)"));
    name_id name = name_frame(parser);
    open_node(parser)->name = is_root ? NO_NAME : name;
}

static void begin_node(struct parser *parser, struct str id)
{
    struct json_profile *profile = &parser->profile;
    name_node(parser);
    forget_texts(parser, FUNCTION, LINE_FROM_0);
    array_push(&profile->nodes,
               {FILE_SCOPE, id.len ? names_intern(&profile->ids, id) : NO_NAME, NO_NAME,
                parser->open_nodes.count ? array_last(&parser->open_nodes) : NO_NODE,
                name_frame(parser)});
    array_push(&parser->open_nodes, (uint32_t)profile->nodes.count - 1);
}

/* The track of the current event's thread or, for ID, of its profile. */
static struct json_track *find_track(struct parser *parser, enum json_place by)
{
    struct buffer *key = &parser->scratch;
    buffer_set(key, text_at(parser, PID));
    buffer_add(key, by == ID ? STR("/#") : STR("/"));
    buffer_add(key, text_at(parser, by));
    bool is_new;
    return memo_get(&parser->profile.tracks, buffer_str(key), &is_new);
}

static void add_event(event_list *events, int64_t time, int64_t end, name_id name)
{
    array_push(events, {time, end, name, (uint32_t)events->count});
}

/* Gives V8's samples to a track. */
static void take_samples(struct parser *parser, struct json_track *track)
{
    if (text_at(parser, START).len && !parser->last_timestamp)
        track->start = time_in(text_at(parser, START));
    int64_t time = track->samples.count ? array_last(&track->samples).time : 0;
    for (size_t i = 0; i < parser->sampled.count && i < parser->deltas.count; i++) {
        time = within_limits(time + parser->deltas.items[i]);
        add_event(&track->samples, time, time, parser->sampled.items[i]);
    }
}

/*
 * Takes a part of V8's profile from a trace. The first, "Profile", comes from the sampled thread.
 * Each "ProfileChunk" comes from the profiler's own thread, so only their id ties them together.
 */
static void add_chunk(struct parser *parser)
{
    struct json_profile *profile = &parser->profile;
    struct json_track *track = find_track(parser, TID);
    struct str thread = memo_key(&profile->tracks, track);
    if (text_at(parser, ID).len)
        track = find_track(parser, ID);
    if (!track->has_nodes)
        track->thread = thread;
    track->has_nodes = true;
    for (size_t i = parser->first_node; i < profile->nodes.count; i++)
        profile->nodes.items[i].scope = (uint32_t)(track - profile->tracks.values.items);
    take_samples(parser, track);
}

/* Chrome writes no duration for a complete event that was still running. */
static void add_duration_event(struct parser *parser, char phase)
{
    struct str name = text_at(parser, NAME);
    struct str duration = text_at(parser, text_at(parser, DURATION).len ? DURATION : CPU_DURATION);
    if (!text_at(parser, TIME).len) {
        sink_note(parser->sink, &untimed);
        return;
    }
    int64_t time = time_in(text_at(parser, TIME));
    int64_t end = is_digit(str_first(duration)) ? within_limits(time + time_in(duration)) : RUNS_ON;
    if (phase != 'X')
        end = phase == 'B' ? BEGINS : ENDS;
    name_id id = NO_NAME;
    if (name.len || phase != 'E')
        id = sink_name(parser->sink, name.len ? name : STR(UNKNOWN_FRAME));
    add_event(&find_track(parser, TID)->events, time, end, id);
}

/* A sample of a trace, which names one of its stackFrames. */
static void add_trace_sample(struct parser *parser)
{
    int64_t time = time_in(text_at(parser, TIME));
    if (text_at(parser, STACK).len)
        add_event(&find_track(parser, TID)->samples, time, time,
                  names_intern(&parser->profile.ids, text_at(parser, STACK)));
}

static void end_event(struct parser *parser)
{
    struct sink *sink = parser->sink;
    struct str name = text_at(parser, NAME);
    char phase = str_first(text_at(parser, PHASE));
    parser->has_known_key |= phase != '\0';
    if (phase == 'B' || phase == 'E' || phase == 'X')
        add_duration_event(parser, phase);
    else if (phase == 'b' || phase == 'S')
        parser->profile.asynchronous_events++;
    else if (phase == 'M' && str_equal(name, STR("thread_name")))
        find_track(parser, TID)->name =
            sink_text(sink, sink_name(sink, text_at(parser, THREAD_NAME)));
    else if (phase == 'P' && text_at(parser, STACK).len)
        add_trace_sample(parser);
    else if (phase == 'P' || str_equal(name, STR("CpuProfile")))
        add_chunk(parser);
    parser->sampled.count = parser->deltas.count = 0;
}

static void enter(void *state, unsigned place, struct str key)
{
    struct parser *parser = state;
    parser->has_known_key |= place == EVENTS || place == CALL_FRAME || place == SHARED;
    if (place == EVENT)
        parser->first_node = parser->profile.nodes.count;
    if (place == EVENT || place == SAMPLE || place == MARK)
        forget_texts(parser, PHASE, START);
    else if (place == NODE)
        begin_node(parser, key);
    else if (place == PROFILE)
        array_push(&parser->speedscope.profiles, {sink_name(parser->sink, STR("thread ?"))});
}

static void leave(void *state, unsigned place)
{
    struct parser *parser = state;
    struct speedscope *speedscope = &parser->speedscope;
    switch (place) {
    case NODE:
        name_node(parser);
        parser->open_nodes.count--;
        break;
    case SAMPLE:
        add_trace_sample(parser);
        break;
    case EVENT:
        end_event(parser);
        break;
    case FRAME:
        array_push(&speedscope->frames, name_frame(parser));
        break;
    case STACK_FRAMES:
        array_push(&array_last(&speedscope->profiles).stacks, speedscope->stack);
        speedscope->stack = NO_NODE;
        break;
    case MARK:
        speedscope_add_event(speedscope, str_first(text_at(parser, PHASE)) == 'O',
                             index_in(text_at(parser, STACK)), weight_in(text_at(parser, TIME)));
        break;
    case PROFILE:
        speedscope_end_profile(speedscope);
        break;
    default:
        break;
    }
}

static void read_v8_value(struct parser *parser, enum json_place place, struct str text)
{
    struct json_profile *profile = &parser->profile;
    if (place == SAMPLE) {
        array_push(&parser->sampled, names_intern(&profile->ids, text));
    } else if (place == DELTA) {
        array_push(&parser->deltas, time_in(text));
    } else if (place == TIMESTAMP) {
        array_push(&parser->deltas, within_limits(time_in(text) - parser->last_timestamp));
        parser->last_timestamp = time_in(text);
    } else if (place == NODE && parser->open_nodes.count) {
        array_push(&profile->links,
                   {array_last(&parser->open_nodes), names_intern(&profile->ids, text)});
    } else if (place == NODE_ID) {
        open_node(parser)->id = names_intern(&profile->ids, text);
    } else if (place == PARENT_ID) {
        open_node(parser)->parent_id = names_intern(&profile->ids, text);
    } else if (place == HITS) {
        open_node(parser)->hits = weight_in(text);
        parser->has_known_key = true;
    } else if (place == BYTES) {
        open_node(parser)->bytes = weight_in(text);
    }
}

static void read_speedscope_value(struct parser *parser, enum json_place place, struct str text)
{
    struct speedscope_profile *profile = &array_last(&parser->speedscope.profiles);
    if (place == FRAME_INDEX)
        speedscope_push(&parser->speedscope, index_in(text));
    else if (place == WEIGHT)
        array_push(&profile->weights, weight_in(text));
    else if (place == PROFILE_NAME && text.len)
        profile->name = sink_name(parser->sink, text);
    else if (place == UNIT)
        profile->unit = unit_find(text);
    else if (place == START_VALUE)
        profile->start = weight_in(text);
    else if (place == END_VALUE)
        profile->end = weight_in(text);
}

static void read_value(void *state, unsigned place, struct str text)
{
    struct parser *parser = state;
    if (place < TEXTS)
        buffer_set(&parser->texts[place], text);
    else if (place < EVENTS)
        read_v8_value(parser, place, text);
    else if (place > PROFILE)
        read_speedscope_value(parser, place, text);
}

static void end_file(struct parser *parser)
{
    for (size_t i = 0; i < TEXTS; i++)
        buffer_deinit(&parser->texts[i]);
    buffer_deinit(&parser->scratch);
    json_profile_deinit(&parser->profile);
    speedscope_deinit(&parser->speedscope);
    array_deinit(&parser->open_nodes);
    array_deinit(&parser->sampled);
    array_deinit(&parser->deltas);
}

static void read_file(void *state, struct source *source)
{
    static const struct json_visitor visitor = {rules, enter, leave, read_value};
    struct parser *parser = state;
    *parser = (struct parser){parser->settings, parser->sink,
                              .profile = {parser->sink, parser->settings->process_name},
                              .speedscope = {&parser->profile, .stack = NO_NODE}};
    if (!json_walk(source, &visitor, parser))
        sink_note(parser->sink, &cut);
    else if (parser->sampled.count)
        take_samples(parser, find_track(parser, TID));

    bool is_empty = source->offset < sizeof "[ ]\r\n";
    if (!parser->has_known_key && !is_empty && source->state == SOURCE_OK)
        source_report(source, SOURCE_REFUSED,
                      "this JSON is no profile of V8 or speedscope, and no trace of Chrome's");
    if (!source_has_failed(source)) {
        json_profile_fold(&parser->profile, parser->settings->prefers_events);
        speedscope_fold(&parser->speedscope);
    }
    end_file(parser);
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){settings, sink};
    return parser;
}

const struct format json_format = {
    .signature = &json_signature,
    .record = "sample",
    .settings_size = sizeof(struct json_settings),
    .refuses_at_once = true,
    .create = create,
    .destroy = free,
    .read = read_file,
};
