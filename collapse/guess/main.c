/* collapse-guess is a format that detects the kind of each file, and hands it to that format. */
#include "collapse/driver.h"
#include "collapse/ftrace/formats.h"
#include "collapse/signatures.h"
#include "common/folded/folded.h"
#include "common/input/detect.h"
#include "common/input/input.h"
#include "common/input/workers.h"

/* How much of a log is searched for stacks of other kinds. */
#define LOOK_AHEAD ((size_t)4 << 20)

#define RUN_IT " (run %s to give options)"
#define CANNOT_TELL "%s: cannot tell what this is: it has no stack that a collapser reads"

/* Weak, so that a format whose libraries were absent in the build is NULL. */
#define FORMAT(name, program, folder, sample)                                                      \
    extern const struct format name##_format __attribute__((weak));
#include "collapse/formats.def"
#undef FORMAT

static const struct format_row {
    const struct signature *signature;
    const struct format *format;
    const char *program;
    const void *settings; /* NULL for the defaults */
} rows[] = {
    {&folded_signature, &folded_format, "folded-filter",
     &(const struct folded_settings){
         .keeps_order = true, .keeps_times = true, .keeps_blanks = true}},
#define FORMAT(name, program, folder, sample) {&name##_signature, &name##_format, program},
#include "collapse/formats.def"
#undef FORMAT
};

/* The files of one format. Zeroed until the first of them. */
struct collapser {
    void *defaults;
    struct sink sink;
    struct workers *workers;
};

struct guess {
    const uint64_t *threads;
    struct sink *sink;
    struct collapser collapsers[COUNT_OF(rows)];
    ARRAY(const char *) unknown_files;
    bool knows_some_file;
};

static void *create(const void *settings, struct sink *sink)
{
    struct guess *guess = memory_new(1, sizeof *guess);
    guess->threads = settings;
    guess->sink = sink;
    return guess;
}

static struct workers *workers_for(struct guess *guess, const struct format_row *row)
{
    struct collapser *collapser = &guess->collapsers[row - rows];
    if (!collapser->workers) {
        collapser->defaults = memory_new(1, row->format->settings_size);
        sink_init_like(&collapser->sink, guess->sink);
        collapser->workers =
            workers_create(row->format, row->settings ? row->settings : collapser->defaults,
                           &collapser->sink, *guess->threads);
    }
    return collapser->workers;
}

static bool is_in_option(char c)
{
    return is_word(c) || c == '-';
}

/* Whether the advice names an option of the collapser, and not only those of other tools. */
static bool names_own_option(struct str advice)
{
    /* Those that a collapser may suggest when it is run with none. */
    static const char *const options[] = {"--event-filter", "--events",    "--kallsyms",
                                          "--last",         "--map",       "--sample-index",
                                          "--symfs",        "--user_stack"};
    while (advice.len) {
        struct str word = str_take_word(&advice);
        struct str name = str_take_while(&word, is_in_option);
        for (size_t i = 0; i < COUNT_OF(options); i++) {
            if (str_equal(name, str_from(options[i])))
                return true;
        }
    }
    return false;
}

/* A collapser's advice is for its own command line, which collapse-guess does not accept. */
static void redirect_advice(struct sink *sink, const struct format_row *row)
{
    struct notes worded = {0};
    size_t kept = 0;
    array_for_each(note, &sink->notes.counted) {
        if (note->kind->advice && strstr(note->kind->advice, "--"))
            notes_add_tally(&worded, note->kind, note->tally);
        else
            sink->notes.counted.items[kept++] = *note;
    }
    sink->notes.counted.count = kept;
    buffer_add(&worded.remarks, buffer_str(&sink->notes.remarks));
    sink->notes.remarks.len = 0;
    for (struct str lines = buffer_str(&worded.remarks); lines.len;) {
        struct str line = str_take_until(&lines, '\n');
        buffer_add(&sink->notes.remarks, line);
        if (names_own_option(line))
            buffer_printf(&sink->notes.remarks, RUN_IT, row->program);
        buffer_add_byte(&sink->notes.remarks, '\n');
    }
    notes_deinit(&worded);

    if (names_own_option(buffer_str(&sink->failure.text)))
        buffer_printf(&sink->failure.text, RUN_IT, row->program);
}

/* Folded text keeps its order, its times and a second weight only if it is all the input. */
static void prepare_merge(struct sink *into, struct sink *from, bool is_alone)
{
    if (is_alone) {
        into->tree.keeps_order = from->tree.keeps_order;
        into->tree.keeps_times = from->tree.keeps_times;
    } else if (from->tree.is_differential) {
        sink_fail(into, STATUS_MISUSE, "a differential cannot be merged with other stacks");
    } else if (!sink_keeps_times(into)) {
        tree_drop_times(&from->tree);
    }
}

/* The period of one collapser's samples must not be stated for another's weight. */
static void mark_unsampled(struct sink *sink)
{
    struct sampling *sampling = &sink_account(sink)->sampling;
    if (sampling_period(sampling) <= 0)
        sampling_add(sampling, tree_sum(&sink->tree, COLUMN_SELF), 0);
}

/* Brings all results to the run's sink. */
static void finish_collapsers(struct guess *guess)
{
    uint64_t records = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (guess->collapsers[i].workers)
            workers_finish(guess->collapsers[i].workers);
        records += guess->collapsers[i].sink.records;
    }

    size_t kinds = 0;
    bool lacks_unit = false;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct collapser *collapser = &guess->collapsers[i];
        if (!collapser->workers)
            continue;
        redirect_advice(&collapser->sink, &rows[i]);
        prepare_merge(guess->sink, &collapser->sink, records && collapser->sink.records == records);
        kinds += collapser->sink.records > 0;
        lacks_unit |= collapser->sink.records && !*collapser->sink.tree.units.weight;
        mark_unsampled(&collapser->sink);
        sink_merge(guess->sink, &collapser->sink);
        sink_deinit(&collapser->sink);
        free(collapser->defaults);
        *collapser = (struct collapser){0};
    }
    if (kinds > 1 && lacks_unit) {
        sink_set_unit(guess->sink, STR(""));
        notes_remark(&guess->sink->notes,
                     "the files are of %zu kinds, whose weights may not compare", kinds);
    }
}

/* Skips whole lines of text that has no clue, but leaves enough to precede a first stack. */
static bool skip_lines(struct source *source)
{
    if (source_peek(source, LOOK_AHEAD).len < LOOK_AHEAD)
        return false;
    struct reader reader = {.source = source};
    struct block block = {0};
    bool has_more = true;
    for (uint64_t end = source->offset + LOOK_AHEAD / 2; has_more && source->offset < end;)
        has_more = reader_next(&reader, &block, NULL);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
    return has_more;
}

/* The first stack may lie deep in other text. */
static struct detection identify(struct source *source)
{
    struct detection found = detect_source(source, NULL);
    if (found.kind == &trace_dat_signature)
        return trace_dat_identify(source);
    if (found.kind && (found.kind->is_dense || !signature_is_text(found.kind)))
        return found;
    while (!(found = detect_source_deeply(source, LOOK_AHEAD)).kind && skip_lines(source))
        continue;

    /* A log that has no trace of the kernel's is read for the dumps that programs wrote into it. */
    if (found.other && !found.is_proven && source_peek(source, LOOK_AHEAD).len < LOOK_AHEAD)
        return (struct detection){.kind = found.other};
    return found;
}

static const struct format_row *find_row(const struct signature *kind)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].signature == kind && rows[i].format)
            return &rows[i];
    }
    return NULL;
}

static void read_file(void *state, struct source *source)
{
    struct guess *guess = state;
    struct notes *notes = &guess->sink->notes;
    struct detection found = identify(source);
    const struct format_row *row = find_row(found.kind);
    if (!row) {
        if (found.kind)
            source_report(source, SOURCE_REFUSED, "%s", found.kind->verdict);
        else if (found.has_text && source->state == SOURCE_OK)
            array_push(&guess->unknown_files, source->name);
        return;
    }

    guess->knows_some_file = true;
    notes_total(notes, "%s: folded as by %s", source->name, row->program);
    const struct format_row *other = find_row(found.other);
    if (other)
        notes_remark(notes, "%s: %ss of another kind left out; %s folds that kind", source->name,
                     other->format->record, other->program);
    if (!workers_parse(workers_for(guess, row), source, guess->sink->at.input))
        finish_collapsers(guess);
}

static void finish(void *state)
{
    struct guess *guess = state;
    struct sink *sink = guess->sink;
    finish_collapsers(guess);
    array_for_each(name, &guess->unknown_files) {
        if (guess->knows_some_file)
            notes_remark(&sink->notes, CANNOT_TELL, *name);
        else
            sink_fail(sink, STATUS_MISUSE, CANNOT_TELL, *name);
    }
}

static void destroy(void *state)
{
    struct guess *guess = state;
    array_deinit(&guess->unknown_files);
    free(guess);
}

static const struct format guess_format = {
    .record = "stack",
    .create = create,
    .finish = finish,
    .destroy = destroy,
    .read = read_file,
};

static const struct option options[] = {
    {"nthreads", 'n', .value = "N", .set = option_threads, .help = "use up to N threads"},
    {0},
};

static const struct program program = {
    .name = "collapse-guess",
    .summary = "fold stacks of any format",
    .operands = "[FILE...]",
    .description =
        "Finds out which collapser reads each input, be it perf.data, a trace, a log, a dump of "
        "threads or a profile, and folds it as that one does with no options. -v says which it "
        "was.",
    .groups =
        (const struct option_group[]){{options, 0}, {header_options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw whatever was attached to a bug report",
             "collapse-guess attachment.txt.gz | flamegraph > report.svg"},
            {"Learn which collapser to use", "collapse-guess -v trace.txt > /dev/null"},
            {0},
        },
};

int main(int argc, char **argv)
{
    uint64_t threads = input_default_threads();
    struct command_line line;
    options_parse(&program, argc, argv, &threads, &line);
    return (int)collapse_run(&guess_format, &threads, &line, 0);
}
