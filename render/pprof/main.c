/* folded-pprof: writes a call tree as a gzipped pprof profile. */
#include <inttypes.h>
#include <profile.pb-c.h>
#include <unistd.h>
#include <zlib.h>

#include "common/pprof/words.h"
#include "common/profile/frame.h"
#include "common/profile/symbol.h"
#include "common/profile/units.h"
#include "render/driver.h"

#define BLOCK_SIZE ((size_t)64 << 10)

/* zlib's way to ask for a gzip header, and its default use of memory. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

/*
 * Protobuf reads messages that follow each other as one that has all their fields. So the Profile
 * is written in pieces, each a Profile with one item, and only one sample is ever in memory.
 */
struct pprof_writer {
    const struct tree *tree;
    struct output *output;
    z_stream stream;
    struct buffer packed; /* pieces that are not yet compressed */

    /* The id of a mapping or function is its index here plus 1, and so is a frame's location. */
    struct names strings;
    struct names mappings;
    struct names functions; /* by the indexes of their strings */

    weight_t step; /* the weight of a value of 1 */
    uint64_t rounded;
    ARRAY(uint64_t) path;
    struct buffer text;
};

static void compress_packed(struct pprof_writer *writer, int flush)
{
    z_stream *stream = &writer->stream;
    struct buffer *out = &writer->output->text;
    stream->next_in = (Bytef *)writer->packed.data;
    stream->avail_in = (uInt)writer->packed.len;
    do {
        stream->next_out = (Bytef *)buffer_reserve(out, BLOCK_SIZE);
        stream->avail_out = BLOCK_SIZE;
        deflate(stream, flush);
        out->len += BLOCK_SIZE - stream->avail_out;
        output_drain(writer->output);
    } while (!stream->avail_out);
    writer->packed.len = 0;
}

static void write_piece(struct pprof_writer *writer, Pprof__Profile piece)
{
    piece.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
    char *room = buffer_reserve(&writer->packed, pprof__profile__get_packed_size(&piece));
    writer->packed.len += pprof__profile__pack(&piece, (uint8_t *)room);
    if (writer->packed.len >= BLOCK_SIZE)
        compress_packed(writer, Z_NO_FLUSH);
}

static int64_t string_index(struct pprof_writer *writer, struct str text)
{
    return names_intern(&writer->strings, text);
}

/* How much weight all stacks together would lose if they were cut to multiples of `step`. */
static weight_t sum_of_remainders(const struct tree *tree, weight_t step)
{
    weight_t sum = 0;
    for (node_id node = 0; node < tree_size(tree); node++)
        sum += tree_self(tree, node) % step + tree_before(tree, node) % step;
    return sum;
}

/*
 * The largest step that keeps every weight exact, or the smallest at which the totals still fit.
 * pprof knows no unit below a nanosecond or a byte, so fractions of those go if they hardly count.
 */
static weight_t choose_step(const struct tree *tree, struct str unit_name)
{
    const struct unit *unit = unit_find(unit_name);
    weight_t self = tree_sum(tree, COLUMN_SELF);
    weight_t before = tree_sum(tree, COLUMN_BEFORE);
    weight_t total = self > before ? self : before;
    weight_t negligible = unit && unit->size == 1 ? total / 1000 : 0;

    weight_t step = WEIGHT_ONE;
    while (step > 1 && sum_of_remainders(tree, step) > negligible &&
           total / (step / 1000) <= INT64_MAX)
        step /= 1000;
    return step;
}

static int64_t value_of(struct pprof_writer *writer, weight_t weight)
{
    writer->rounded += weight % writer->step != 0;
    return (int64_t)((weight + writer->step / 2) / writer->step);
}

static Pprof__ValueType value_type(struct pprof_writer *writer, struct str type, struct str unit)
{
    Pprof__ValueType result = PPROF__VALUE_TYPE__INIT;
    result.type = string_index(writer, type);
    result.unit = string_index(writer, unit);
    return result;
}

static void write_types(struct pprof_writer *writer, struct str unit)
{
    struct pprof_type type = pprof_type_of((struct folded_unit){unit, writer->step}, &writer->text);
    bool is_differential = writer->tree->is_differential;
    Pprof__ValueType first =
        value_type(writer, is_differential ? STR("before") : type.type, type.unit);
    Pprof__ValueType second = is_differential ? value_type(writer, STR("after"), type.unit) : first;

    struct interval extent = tree_extent(writer->tree);
    bool is_dated = strcmp(writer->tree->units.clock, CALENDAR_CLOCK) == 0;
    write_piece(writer, (Pprof__Profile){.n_sample_types = is_differential ? 2 : 1,
                                         .sample_types = (Pprof__ValueType *[]){&first, &second},
                                         .default_sample_type = second.type,
                                         .time_ns = is_dated ? extent.start : 0,
                                         .duration_ns = extent.end - extent.start});
}

/* Gives the sample its stack, and writes it. */
static void write_sample(struct pprof_writer *writer, node_id leaf, Pprof__Sample *sample)
{
    writer->path.count = 0;
    for (node_id node = leaf; node != TREE_ROOT; node = tree_parent(writer->tree, node))
        array_push(&writer->path, (uint64_t)tree_name(writer->tree, node) + 1);
    sample->n_location_ids = writer->path.count;
    sample->location_ids = writer->path.items;
    write_piece(writer, (Pprof__Profile){.n_samples = 1, .samples = &sample});
}

static Pprof__Label time_label(struct pprof_writer *writer, struct str key, int64_t ns)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = string_index(writer, key);
    label.number = ns;
    label.unit = string_index(writer, str_from(unit_table[UNIT_NS].long_name));
    return label;
}

static void write_moment(struct pprof_writer *writer, const struct moment *moment)
{
    int64_t value = value_of(writer, weight_of(moment->weight));
    Pprof__Label time = time_label(writer, STR(PPROF_TIME_LABEL), moment->time);
    Pprof__Label duration = time_label(writer, STR(PPROF_DURATION_LABEL), (int64_t)moment->weight);

    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_values = 1;
    sample.values = &value;
    sample.n_labels = moment->is_span ? 2 : 1;
    sample.labels = (Pprof__Label *[]){&time, &duration};
    write_sample(writer, moment->node, &sample);
}

static void write_untimed(struct pprof_writer *writer, node_id node, weight_t weight)
{
    int64_t values[] = {value_of(writer, tree_before(writer->tree, node)),
                        value_of(writer, weight)};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_values = writer->tree->is_differential ? 2 : 1;
    sample.values = values + COUNT_OF(values) - sample.n_values;
    write_sample(writer, node, &sample);
}

static void write_samples(struct pprof_writer *writer)
{
    const struct tree *tree = writer->tree;
    uint64_t *timed = memory_new(tree_size(tree), sizeof *timed);
    array_for_each(moment, &tree->moments) {
        write_moment(writer, moment);
        timed[moment->node] += moment->weight;
    }
    for (node_id node = 0; node < tree_size(tree); node++) {
        weight_t untimed = tree_self(tree, node) - weight_of(timed[node]);
        if (untimed || tree_before(tree, node))
            write_untimed(writer, node, untimed);
    }
    free(timed);
}

/* Writes the mapping if it is new. */
static uint64_t mapping_id(struct pprof_writer *writer, struct str module)
{
    size_t known = names_count(&writer->mappings);
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = (uint64_t)names_intern(&writer->mappings, module) + 1;
    mapping.file = string_index(writer, module);
    mapping.has_functions = true;
    if (mapping.id > known)
        write_piece(writer,
                    (Pprof__Profile){.n_mappings = 1, .mappings = (Pprof__Mapping *[]){&mapping}});
    return mapping.id;
}

/* Writes the function if it is new. `text` is the frame's, and is kept if the name is shorter. */
static uint64_t function_id(struct pprof_writer *writer, const struct frame *frame, struct str text)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    writer->text.len = 0;
    frame_print(&writer->text, &(struct frame){.function = frame->function, .mark = frame->mark});
    function.name = string_index(writer, buffer_str(&writer->text));
    function.file = string_index(writer, frame->file);
    if (!text.len || !str_equal(text, buffer_str(&writer->text))) {
        buffer_set(&writer->text, STR(PPROF_FOLDED_NAME));
        buffer_add(&writer->text, text);
        function.system_name = string_index(writer, buffer_str(&writer->text));
    }

    size_t known = names_count(&writer->functions);
    int64_t key[] = {function.name, function.system_name, function.file};
    function.id = (uint64_t)names_intern(&writer->functions, KEY_OF(key)) + 1;
    if (function.id > known)
        write_piece(writer, (Pprof__Profile){.n_functions = 1,
                                             .functions = (Pprof__Function *[]){&function}});
    return function.id;
}

/*
 * pprof's viewers merge functions by name, so the source is split off only where that loses
 * nothing. It stays in V8's anonymous "JS:* /a.js:1:1", and in "./a.js:parse:22" or "host:db:5432",
 * whose middle is no file. A C++ header, as in "std::f:vector:9", is a file even with no dot.
 */
static struct frame parts_for_viewers(struct str text)
{
    struct frame frame = frame_parse(text);
    bool is_anonymous = symbol_is_v8(text, false) && !is_word(str_last(frame.function));
    bool is_file = str_contains(frame.file, STR(".")) || str_contains(frame.file, STR("/")) ||
                   str_contains(frame.file, STR("?")) || str_contains(frame.function, STR("::")) ||
                   symbol_is_v8(text, false);
    return frame.file.len && (is_anonymous || !is_file) ? frame_parse_place(text) : frame;
}

static void write_location(struct pprof_writer *writer, name_id name)
{
    struct str text = names_text(&writer->tree->names, name);
    struct frame frame = parts_for_viewers(text);
    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = function_id(writer, &frame, text);
    line.line = frame_line_number(&frame);

    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = (uint64_t)name + 1;
    location.mapping_id = mapping_id(writer, frame.module);
    str_hex_to_u64(frame.address, &location.address);
    location.n_lines = 1;
    location.lines = (Pprof__Line *[]){&line};
    write_piece(writer,
                (Pprof__Profile){.n_locations = 1, .locations = (Pprof__Location *[]){&location}});
}

static void write_strings(struct pprof_writer *writer)
{
    array_for_each(text, &writer->strings.texts) {
        ProtobufCBinaryData string = {text->len, (uint8_t *)text->data};
        write_piece(writer, (Pprof__Profile){.n_strings = 1, .strings = &string});
    }
}

static void convert(struct tree *tree, const void *countname, struct output *output,
                    struct notes *notes)
{
    if (tree_sum(tree, COLUMN_SELF) > weight_of(INT64_MAX) ||
        tree_sum(tree, COLUMN_BEFORE) > weight_of(INT64_MAX))
        fail(STATUS_FAILED, "the total is over pprof's limit of 2^63 - 1; use a larger unit");

    struct str unit = str_from(countname ? countname : tree->units.weight);
    struct pprof_writer writer = {tree, output, .step = choose_step(tree, unit)};
    if (deflateInit2(&writer.stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    string_index(&writer, STR("")); /* the format wants it first */

    write_types(&writer, unit);
    write_samples(&writer);
    for (name_id name = 0; name < names_count(&tree->names); name++)
        write_location(&writer, name);
    write_strings(&writer);
    compress_packed(&writer, Z_FINISH);
    if (writer.rounded)
        notes_remark(notes, "%" PRIu64 " weight%s rounded, since pprof has no fractions",
                     writer.rounded, plural(writer.rounded));

    deflateEnd(&writer.stream);
    buffer_deinit(&writer.packed);
    names_deinit(&writer.strings);
    names_deinit(&writer.mappings);
    names_deinit(&writer.functions);
    array_deinit(&writer.path);
    buffer_deinit(&writer.text);
}

struct settings {
    struct folded_settings reading;
    const char *unit;
};

static const struct option options[] = {
    {"countname", .value = "WORD", .set = option_text, .offset = offsetof(struct settings, unit),
     .help = "what the weights count, such as ns, us or bytes (the header's unit, or samples)"},
    {0},
};

static const struct program program = {
    .name = "folded-pprof",
    .summary = "convert folded stacks to a pprof profile",
    .operands = "[FILE...]",
    .description =
        "Writes folded stacks as a gzipped pprof profile, for `go tool pprof`, speedscope and "
        "other programs that read those. The unit, and the files, lines, modules and times that "
        "the stacks carry, go into pprof's fields for them.\n"
        "A differential has the two sample types before and after.",
    .groups = (const struct option_group[]){{options, 0},
                                            {folded_options, offsetof(struct settings, reading)},
                                            {0}},
    .examples =
        (const struct example[]){
            {"Convert a profile", "folded-pprof cpu.folded -o cpu.pb.gz"},
            {"Give it the unit, source lines and times of a recording",
             "collapse-perfdata --srcline --timestamps | folded-pprof -o cpu.pb.gz"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct settings settings = {.reading.keeps_times = true};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    if (!line.output && isatty(STDOUT_FILENO))
        fail(STATUS_MISUSE, "the output is binary; name a file with -o");
    return (int)render_run(convert, settings.unit, &settings.reading, &line);
}
