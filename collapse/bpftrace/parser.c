#include "collapse/bpftrace/parser.h"

#include "collapse/bpftrace/entry.h"
#include "collapse/bpftrace/maps.h"
#include "collapse/signatures.h"

static const struct note_kind no_count = {"stack", "left out for having no count",
                                          "count stacks in a map, as in @[kstack] = count()"};
static const struct note_kind cut_entry = {"stack", "left out for being cut off before the count"};
static const struct note_kind lost = {"event", "lost by the tracer",
                                      "give it larger buffers or maps"};

enum dump_state {
    BETWEEN_ENTRIES,
    IN_KEY,        /* of a bpftrace map, up to its "]:" */
    IN_STACK,      /* of another tracer, up to its count */
    IN_HISTOGRAM,  /* whose buckets add up to the weight */
    IN_ALLOCATION, /* of memleak, whose weight came first */
};

struct parser {
    const struct bpftrace_settings *settings;
    struct sink *sink;
    struct tracer_reader reader;
    struct map_set maps;

    enum dump_state state;
    struct tracer_entry entry;
    weight_t weight;
    struct buffer unit;          /* the last one that was stated */
    bool has_seen_count;         /* on a line of its own, as bcc prints it */
    struct tracer_map *printing; /* the bpftrace map of the last entry, while its print may go on */
};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){settings, sink, .maps = {.settings = settings, .sink = sink}};
    tracer_reader_init(&parser->reader, settings, sink);
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    tracer_reader_deinit(&parser->reader);
    map_set_deinit(&parser->maps);
    entry_deinit(&parser->entry);
    buffer_deinit(&parser->unit);
    free(parser);
}

static void end_print(struct parser *parser)
{
    if (parser->printing)
        map_set_end_print(&parser->maps, parser->printing);
    parser->printing = NULL;
}

static void begin_entry(struct parser *parser, enum dump_state state)
{
    entry_clear(&parser->entry);
    parser->entry.at = parser->sink->at;
    parser->state = state;
    parser->weight = 0;
}

/* Counts the entry in its map, and returns the map. */
static struct tracer_map *close_entry(struct parser *parser)
{
    struct tracer_map *map =
        parser->printing ? parser->printing : map_set_get(&parser->maps, STR(NO_MAP));
    map->has_stacks |= entry_depth(&parser->entry) > 0;
    tally_add(&map->entries, 1, parser->entry.at);
    parser->sink->records++;
    parser->state = BETWEEN_ENTRIES;
    return map;
}

static void drop_odd_value(struct parser *parser)
{
    tally_add(&close_entry(parser)->odd_values, 1, parser->entry.at);
}

static void keep_entry(struct parser *parser)
{
    bool is_in_print = parser->printing || parser->state == IN_ALLOCATION;
    struct tracer_map *map = close_entry(parser);
    struct sample sample = {.stack = entry_push(&parser->entry, parser->sink, map->root),
                            .weight = parser->weight};
    if (is_in_print)
        array_push(&map->current, sample);
    else
        sink_add_sample(parser->sink, &sample);
}

static void drop_entry(struct parser *parser, const struct note_kind *reason)
{
    notes_count(&parser->sink->notes, reason, 1, parser->entry.at);
    parser->sink->records++;
    parser->state = BETWEEN_ENTRIES;
}

/* Ends the open entry at a line that cannot belong to it. */
static void end_entry(struct parser *parser)
{
    const struct tracer_entry *entry = &parser->entry;
    bool expects_count =
        entry->is_dtrace || (parser->has_seen_count && (entry->is_certain || entry->is_indented));
    if (parser->state == IN_ALLOCATION || (parser->state == IN_HISTOGRAM && parser->weight))
        keep_entry(parser);
    else if (parser->state == IN_KEY || (parser->state == IN_STACK && expects_count))
        drop_entry(parser, &cut_entry);
    else if (parser->state == IN_HISTOGRAM ||
             (parser->state == IN_STACK && parser->entry.is_certain))
        drop_entry(parser, &no_count);
    parser->state = BETWEEN_ENTRIES;
}

static void read_value(struct parser *parser, struct str value)
{
    if (!value.len) {
        parser->state = IN_HISTOGRAM;
    } else if (weight_parse(value, &parser->weight)) {
        map_set_see_value(&parser->maps, parser->printing, parser->weight);
        keep_entry(parser);
    } else if (weight_parse(tracer_total_of_stats(value), &parser->weight)) {
        keep_entry(parser);
    } else {
        drop_odd_value(parser);
    }
}

static void refuse_if_encoded(struct parser *parser, struct str line)
{
    if (tracer_is_encoded(line))
        sink_fail(parser->sink, STATUS_MISUSE, QUOTED_PRINTABLE_VERDICT);
}

/* A line of a bpftrace key that is no frame: "sshd," or ", 812]: 3". */
static void read_keys(struct parser *parser, struct str text)
{
    refuse_if_encoded(parser, text);
    size_t end = str_find_last_byte(text, ']');
    while (end != STR_NOWHERE && str_first(str_skip(text, end + 1)) != ':')
        end = str_find_last_byte(str_head(text, end), ']');
    entry_add_keys(&parser->entry, parser->sink, str_head(text, end),
                   parser->settings->style == AS_STACKCOLLAPSE_BPFTRACE);
    if (end != STR_NOWHERE)
        read_value(parser, str_trim_start(str_skip(text, end + strlen("]:"))));
}

/* "@name[". False if the line is something else. */
static bool begin_map_entry(struct parser *parser, struct str text)
{
    struct str keys = str_skip(text, 1);
    struct str name = str_head(text, 1 + str_take_while(&keys, is_word).len);
    if (!str_eat_prefix(&keys, STR("[")))
        return false;

    end_entry(parser);
    if (!parser->printing || !str_equal(name, sink_text(parser->sink, parser->printing->name))) {
        end_print(parser);
        parser->printing = map_set_get(&parser->maps, name);
    }
    begin_entry(parser, IN_KEY);
    read_keys(parser, keys);
    return true;
}

static void add_frame(struct parser *parser, const struct frame_names *frame)
{
    struct tracer_entry *entry = &parser->entry;
    if (parser->state == BETWEEN_ENTRIES || parser->state == IN_HISTOGRAM) {
        if (parser->weight) /* With no buckets, the stack is the value in "@[7]: ", one entry. */
            end_entry(parser);
        end_print(parser);
        begin_entry(parser, IN_STACK);
    }
    if (frame->is_dtrace && parser->state == IN_STACK && !entry->is_dtrace) {
        entry_turn_frames_into_keys(entry, parser->sink);
        entry->is_dtrace = true;
    }
    entry_add_frame(entry, parser->sink, frame);
}

/* The last line of an entry of bcc, DTrace or SystemTap. */
static void read_count(struct parser *parser, struct str count)
{
    if (parser->state != IN_STACK) {
        end_entry(parser);
        end_print(parser);
        begin_entry(parser, IN_STACK);
    }
    parser->has_seen_count = true;
    if (weight_parse(count, &parser->weight))
        keep_entry(parser);
    else
        drop_odd_value(parser);
}

/* What follows a stack of DTrace, with an indent of 2: "bash     12". */
static bool read_dtrace_keys(struct parser *parser, struct str line)
{
    if (!str_eat_prefix(&line, STR("  ")) || is_blank(str_first(line)))
        return false;
    struct str keys = line;
    struct str count = str_take_last_word(&keys);
    bool has_count =
        tracer_is_count(count) && str_ends_with(str_head(line, line.len - count.len), STR("  "));
    entry_add_keys(&parser->entry, parser->sink, has_count ? keys : line, true);
    if (has_count)
        read_count(parser, count);
    return true;
}

static void end_entry_and_print(struct parser *parser)
{
    end_entry(parser);
    end_print(parser);
}

/* A line that becomes one fixed frame: bcc's task, or its mark between two stacks. */
static void read_named_line(struct parser *parser, struct str line, struct tracer_line shape)
{
    if (parser->settings->style == AS_STACKCOLLAPSE)
        shape.name = str_trim_start(line);
    add_frame(parser, tracer_reader_add_named(&parser->reader, line, shape.name,
                                              shape.role == TRACER_TASK));
}

/* memleak states its unit for every stack, and to look a unit up is slow. */
static void state_unit(struct parser *parser, struct str unit)
{
    if (parser->settings->style != BPFTRACE_OWN_STYLE || str_equal(unit, buffer_str(&parser->unit)))
        return;
    buffer_set(&parser->unit, unit);
    sink_state_unit(parser->sink, unit);
}

/* A line that the cache of frames does not have. */
static void read_new_line(struct parser *parser, struct str line)
{
    struct tracer_line shape = tracer_reader_classify(&parser->reader, line);
    weight_t count = 0;
    if (shape.count.len)
        weight_parse(shape.count, &count);

    switch (shape.role) {
    case TRACER_OTHER:
        if (parser->state == IN_KEY || is_blank(str_first(line)))
            refuse_if_encoded(parser, line);
        if (parser->state == IN_KEY || tracer_may_be_frame(line))
            add_frame(parser, tracer_reader_add(&parser->reader, line));
        else
            end_entry_and_print(parser);
        break;
    case TRACER_TASK:
    case TRACER_SEPARATOR:
        read_named_line(parser, line, shape);
        break;
    case TRACER_REPORT:
        end_entry_and_print(parser);
        map_supersede_print(map_set_get(&parser->maps, STR(NO_MAP)));
        break;
    case TRACER_ALLOCATION:
        end_entry_and_print(parser);
        begin_entry(parser, IN_ALLOCATION);
        parser->weight = count;
        state_unit(parser, STR("bytes"));
        break;
    case TRACER_HISTOGRAM:
        if (parser->state == IN_STACK)
            parser->state = IN_HISTOGRAM;
        break;
    case TRACER_BUCKET:
        if (parser->state == IN_HISTOGRAM)
            parser->weight = weight_add(parser->weight, count);
        break;
    case TRACER_LOSS:
        notes_count(&parser->sink->notes, &lost, (uint64_t)(count / WEIGHT_ONE), parser->sink->at);
        break;
    case TRACER_UNIT:
        state_unit(parser, shape.name);
        break;
    case TRACER_TEXT:
        end_entry_and_print(parser);
        break;
    case TRACER_DETAIL:
        break;
    }
}

static void read_blank(struct parser *parser)
{
    if (parser->state == BETWEEN_ENTRIES)
        end_print(parser);
    else if (parser->state != IN_KEY && !(parser->state == IN_STACK && parser->entry.is_dtrace))
        end_entry(parser);
}

/* Reads a blank line, a key or a count, which need no pattern. False for any other line. */
static bool read_structure(struct parser *parser, struct str line)
{
    struct str text = str_trim_start(line);
    char first = str_first(text);
    if (!text.len)
        read_blank(parser);
    else if (first == '@')
        return begin_map_entry(parser, text);
    else if (parser->state == IN_KEY &&
             (first == ',' || first == ']' || first == ')' || first == '}'))
        read_keys(parser, text);
    else if (parser->state == IN_KEY || parser->state == IN_ALLOCATION)
        return false;
    else if (tracer_is_count(text) && (parser->state == IN_STACK || text.len < line.len))
        read_count(parser, text);
    else
        return parser->state == IN_STACK && parser->entry.is_dtrace &&
               read_dtrace_keys(parser, line);
    return true;
}

static void parse_line(struct parser *parser, struct str line)
{
    if (str_first(line) == '>')
        line = line_unquote(line, false);
    str_eat_prefix(&line, STR("^C"));
    if (read_structure(parser, line))
        return;

    const struct frame_names *frame = line_cache_find(&parser->reader.cache, line);
    if (frame)
        add_frame(parser, frame);
    else
        read_new_line(parser, line);
}

/* Parses the line, and then takes the frames after it for as long as the cache predicts them. */
static void take_lines(void *state, struct str line)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    parse_line(parser, line);
    if (parser->state == BETWEEN_ENTRIES || parser->state == IN_HISTOGRAM)
        return;
    const struct frame_names *frame;
    while (!parser->entry.is_dtrace && !sink->failure.status &&
           (frame = tracer_reader_take_predicted(&parser->reader, &sink->unread))) {
        sink->at.line++;
        add_frame(parser, frame);
    }
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    end_entry_and_print(parser);
    map_set_end_file(&parser->maps);
}

static void finish(void *state)
{
    map_set_finish(&((struct parser *)state)->maps);
}

const struct format bpftrace_format = {
    .signature = &bpftrace_signature,
    .record = "stack",
    .settings_size = sizeof(struct bpftrace_settings),
    .refuses_at_once = true,
    .wrong_text = "no stack has a count, so this is not the output of bpftrace, bcc, DTrace or "
                  "SystemTap; try collapse-guess on it",
    .is_pasted = true,
    .create = create,
    .line = take_lines,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
