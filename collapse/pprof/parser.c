#include "collapse/pprof/parser.h"

#include "collapse/pprof/profile.h"
#include "collapse/signatures.h"
#include "common/base/cursor.h"
#include "common/pprof/words.h"

/* A few bytes can name a location that has any number of inlined frames. */
#define MAX_FRAMES ((size_t)1 << 28)
#define TOO_MANY_FRAMES                                                                            \
    "the profile's distinct stacks are over the limit of 2^28 frames; record a shorter one"

static const struct note_kind negative = {"sample", "left out for a negative value",
                                          "fold the two profiles, and use folded-diff"};

struct parser {
    const struct pprof_settings *settings;
    struct sink *sink;
    struct buffer first_type; /* the sample type that was folded in the first file */
    struct buffer text;

    /* Of the current file. */
    struct profile profile;
    name_list frames;              /* of all locations, end to end */
    ARRAY(size_t) location_starts; /* in `frames`, for each location and then for the end */
    struct frame_list stack;
    size_t frames_pushed;
};

/* The file name of the location's mapping, or empty. */
static struct str module_of(struct profile *profile, const Pprof__Location *location)
{
    uint64_t id = location->mapping_id;
    name_id index = id ? profile_find(profile, &profile->mappings, id) : NO_NAME;
    if (index == NO_NAME)
        return STR("");
    struct str module =
        str_basename(profile_string(profile, profile->message->mappings[index]->file));

    /* "[vdso]", or "[kernel.kallsyms]_stext" */
    return str_eat_prefix(&module, STR("[")) ? str_take_until(&module, ']') : module;
}

static name_id name_without_symbol(struct parser *parser, struct str module)
{
    parser->text.len = 0;
    frame_print_unnamed(&parser->text, module, STR(""));
    return sink_name(parser->sink, buffer_str(&parser->text));
}

static name_id name_line(struct parser *parser, const Pprof__Line *line, struct str module)
{
    struct profile *profile = &parser->profile;
    uint64_t id = line->function_id;
    name_id index = id ? profile_find(profile, &profile->functions, id) : NO_NAME;
    if (index == NO_NAME)
        return name_without_symbol(parser, module);

    const Pprof__Function *function = profile->message->functions[index];
    struct str system_name = profile_string(profile, function->system_name);
    if (str_eat_prefix(&system_name, STR(PPROF_FOLDED_NAME)))
        return sink_name(parser->sink, system_name);
    struct str name = function->name ? profile_string(profile, function->name) : system_name;
    if (!name.len)
        return name_without_symbol(parser, module);

    struct frame frame = {.function = frame_without_last_mark(name), .mark = frame_last_mark(name)};
    if (parser->settings->modules)
        frame.module = module;
    if (parser->settings->source_lines)
        frame.file = profile_string(profile, function->file);
    if (frame.file.len) {
        parser->text.len = 0;
        buffer_add_u64(&parser->text, (uint64_t)line->line);
        frame.line = line->line > 0 ? buffer_str(&parser->text) : STR("?");
    }
    return sink_frame(parser->sink, &frame);
}

static void name_locations(struct parser *parser)
{
    const Pprof__Profile *message = parser->profile.message;
    for (size_t i = 0; i < message->n_locations; i++) {
        const Pprof__Location *location = message->locations[i];
        struct str module = module_of(&parser->profile, location);
        array_push(&parser->location_starts, parser->frames.count);
        for (size_t j = 0; j < location->n_lines; j++)
            array_push(&parser->frames, name_line(parser, location->lines[j], module));
        if (!location->n_lines)
            array_push(&parser->frames, name_without_symbol(parser, module));
    }
    array_push(&parser->location_starts, parser->frames.count);
}

static stack_id push_stack(struct parser *parser, struct str location_ids)
{
    struct profile *profile = &parser->profile;
    struct sink *sink = parser->sink;
    const size_t *starts = parser->location_starts.items;
    frame_list_clear(&parser->stack);
    for (size_t i = 0; i < word_count(location_ids) && !sink->failure.status; i++) {
        name_id index = profile_find(profile, &profile->locations, word_at(location_ids, i));
        if (index == NO_NAME) {
            frame_list_push(&parser->stack, sink, sink_name(sink, STR(UNKNOWN_FRAME)));
            continue;
        }
        for (size_t j = starts[index]; j < starts[index + 1]; j++)
            frame_list_push(&parser->stack, sink, parser->frames.items[j]);
    }
    if (!location_ids.len)
        frame_list_push(&parser->stack, sink, sink_name(sink, STR(NO_STACK_FRAME)));

    parser->frames_pushed += parser->stack.frames.count;
    if (parser->frames_pushed > MAX_FRAMES)
        sink_fail(sink, STATUS_FAILED, TOO_MANY_FRAMES);
    return sink_push_frames(sink, EMPTY_STACK, &parser->stack);
}

/* A sample with no time among its labels has the time of its profile. */
static void add_time(struct parser *parser, size_t first_label, size_t count, struct sample *sample)
{
    struct profile *profile = &parser->profile;
    sample->time = profile->message->time_ns;
    bool is_timed = sample->time > 0;
    bool is_span = false;
    for (size_t i = first_label; i < first_label + count; i++) {
        struct profile_label label = profile->labels.items[i];
        struct str key = profile_string(profile, label.key);
        if (str_equal(key, STR(PPROF_TIME_LABEL))) {
            sample->time = label.number;
            is_timed = sample->time >= 0;
        }
        is_span |= str_equal(key, STR(PPROF_DURATION_LABEL)) &&
                   weight_of((uint64_t)label.number) == sample->weight;
    }
    if (!is_timed)
        return;
    sample->timing = is_span ? OVER_SPAN : AT_INSTANT;
    sink_set_clock(parser->sink, time_is_date(sample->time) ? CALENDAR_CLOCK : UPTIME_CLOCK);
}

static int64_t value_at(const struct profile *profile, size_t row, size_t column)
{
    return profile->values.items[row * profile->values_per_row + column];
}

/* `step` is the weight of a value of 1. */
static void add_samples(struct parser *parser, size_t column, weight_t step)
{
    const struct profile *profile = &parser->profile;
    struct sink *sink = parser->sink;
    stack_id *stacks = memory_new(profile->stacks.values.count, sizeof *stacks);
    size_t first_label = 0;
    for (size_t i = 0; i < profile->rows.count && !sink->failure.status; i++) {
        struct profile_row row = profile->rows.items[i];
        int64_t value = value_at(profile, i, column);
        if (value < 0)
            sink_note(sink, &negative);
        if (value > 0) {
            if (stacks[row.stack] == EMPTY_STACK)
                stacks[row.stack] =
                    push_stack(parser, names_text(&profile->stacks.keys.table, row.stack));
            struct sample sample = {stacks[row.stack], (uint64_t)value * step};
            if (sink_keeps_times(sink))
                add_time(parser, first_label, row.label_count, &sample);
            sink_add_sample(sink, &sample);
        }
        first_label += row.label_count;
    }
    free(stacks);
}

static struct pprof_type type_at(struct profile *profile, size_t column)
{
    const Pprof__ValueType *type = profile->message->sample_types[column];
    return (struct pprof_type){profile_string(profile, type->type),
                               profile_string(profile, type->unit)};
}

static bool has_values(const struct profile *profile, size_t column)
{
    for (size_t row = 0; row < profile->rows.count; row++) {
        if (value_at(profile, row, column))
            return true;
    }
    return false;
}

/* " alloc_objects alloc_space". Valid until `text` next changes. */
static const char *list_types(struct parser *parser, bool only_with_values)
{
    struct profile *profile = &parser->profile;
    parser->text.len = 0;
    for (size_t i = 0; i < profile->message->n_sample_types; i++) {
        struct str type = type_at(profile, i).type;
        if (!only_with_values || has_values(profile, i))
            buffer_printf(&parser->text, " %.*s", STR_ARG(type));
    }
    return buffer_cstr(&parser->text);
}

/* As pprof does: by name or number, else the profile's default, else the last. */
static bool choose_column(struct parser *parser, size_t *column)
{
    struct profile *profile = &parser->profile;
    const char *asked = parser->settings->sample_index;
    struct str wanted =
        asked ? str_from(asked) : profile_string(profile, profile->message->default_sample_type);
    size_t count = profile->message->n_sample_types;
    uint64_t found = count - 1;
    if (asked && !str_to_u64(wanted, &found))
        found = count;
    for (size_t i = 0; wanted.len && i < count; i++) {
        if (str_equal(type_at(profile, i).type, wanted))
            found = i;
    }
    if (found >= count)
        sink_fail(parser->sink, STATUS_MISUSE, "there is no sample type %s; the profile has:%s",
                  asked, list_types(parser, false));
    *column = found;
    return found < count;
}

/* A heap profile that is taken after all was freed has nothing in its default type. */
static void note_all_zero(struct parser *parser, struct str type)
{
    const char *others = list_types(parser, true);
    notes_remark(&parser->sink->notes, "%s: every value of the type %.*s is 0%s%s",
                 parser->sink->at.file, STR_ARG(type),
                 *others ? "; --sample-index folds one of the types with values:" : "", others);
}

/* The sink refuses units that do not convert. But two types may share a unit. */
static void note_other_type(struct parser *parser, struct str type)
{
    if (!parser->first_type.len)
        buffer_set(&parser->first_type, type);
    else if (!str_equal(type, buffer_str(&parser->first_type)))
        notes_remark(&parser->sink->notes, "%s: its %.*s is added to the %s of the first profile",
                     parser->sink->at.file, STR_ARG(type), buffer_cstr(&parser->first_type));
}

/* The value of one sample, or 0. A heap's samples stand for a size that differs with each. */
static int64_t period_of(struct profile *profile, struct pprof_type type)
{
    const Pprof__Profile *message = profile->message;
    if (message->period <= 0 || !message->period_type)
        return 0;
    if (str_equal(type.type, STR("samples")))
        return 1;
    bool is_sampled = str_equal(type.type, profile_string(profile, message->period_type->type)) &&
                      str_equal(type.unit, profile_string(profile, message->period_type->unit));
    return is_sampled ? message->period : 0;
}

/* `weight` is what the file has added to the sink, and `step` what a value of 1 has. */
static void add_to_account(struct parser *parser, struct pprof_type type, weight_t weight,
                           weight_t step)
{
    struct profile *profile = &parser->profile;
    struct account account = {0};
    int64_t period = period_of(profile, type);
    sampling_add(&account.sampling, weight, (double)period * weight_to_double(step));
    if (period && profile->message->duration_ns > 0)
        account.duration = (uint64_t)profile->message->duration_ns;
    account_merge(sink_account(parser->sink), &account);
}

static void fold(struct parser *parser)
{
    struct profile *profile = &parser->profile;
    struct sink *sink = parser->sink;
    size_t column;
    notes_total(&sink->notes, "%s has the sample types:%s", sink->at.file,
                list_types(parser, false));
    if (!choose_column(parser, &column))
        return;

    struct pprof_type type = type_at(profile, column);
    struct folded_unit unit = pprof_folded_unit(type);
    sink_state_unit(sink, unit.name);
    note_other_type(parser, type.type);
    if (profile->sample_count && !has_values(profile, column))
        note_all_zero(parser, type.type);
    sink->records += profile->sample_count;
    name_locations(parser);
    weight_t earlier = tree_sum(&sink->tree, COLUMN_SELF);
    add_samples(parser, column, unit.step);
    add_to_account(parser, type, tree_sum(&sink->tree, COLUMN_SELF) - earlier,
                   unit.step * sink->scale);
}

static void read_file(void *state, struct source *source)
{
    struct parser *parser = state;
    if (profile_read(&parser->profile, source, sink_keeps_times(parser->sink)))
        fold(parser);
    if (parser->profile.damage)
        source_report(source, SOURCE_DAMAGED,
                      "the profile is damaged: %s; fetch it again, and give each file by itself",
                      parser->profile.damage);
    profile_deinit(&parser->profile);
    parser->profile = (struct profile){0};
    parser->frames.count = parser->location_starts.count = parser->frames_pushed = 0;
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){settings, sink};
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    buffer_deinit(&parser->first_type);
    buffer_deinit(&parser->text);
    array_deinit(&parser->frames);
    array_deinit(&parser->location_starts);
    frame_list_deinit(&parser->stack);
    free(parser);
}

const struct format pprof_format = {
    .signature = &pprof_signature,
    .record = "sample",
    .settings_size = sizeof(struct pprof_settings),
    .refuses_at_once = true,
    .create = create,
    .destroy = destroy,
    .read = read_file,
};
