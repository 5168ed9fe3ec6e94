#include "common/input/input.h"

#include <inttypes.h>
#include <sched.h>

#include "common/base/progress.h"
#include "common/input/detect.h"
#include "common/input/workers.h"

/* One thread reads at a time, so further threads would only wait for their turn. */
#define MAX_DEFAULT_THREADS 4

/* What the files have shown so far. */
struct outcome {
    enum status status;
    uint64_t lines;
    bool has_own_kind;
    bool has_unknown_text;
};

size_t input_default_threads(void)
{
    cpu_set_t allowed;
    size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
    return cpus < MAX_DEFAULT_THREADS ? cpus : MAX_DEFAULT_THREADS;
}

/* Parses the source unless it is of the wrong kind. False if a parser has failed. */
static bool parse_source(const struct format *format, struct workers *workers,
                         struct source *source, uint32_t index, struct outcome *outcome)
{
    struct detection found =
        format->signature ? detect_source(source, format->signature) : (struct detection){0};
    bool is_foreign = found.kind && found.kind != format->signature && found.kind != format->binary;
    outcome->has_own_kind |= found.kind && !is_foreign;
    outcome->has_unknown_text |= !found.kind && found.has_text;

    uint64_t records = workers_records(workers);
    bool is_refused = is_foreign && (format->refuses_at_once || !signature_is_text(found.kind));
    if (!is_refused && !source_has_failed(source) && !workers_parse(workers, source, index))
        return false;
    if (is_foreign && workers_records(workers) == records)
        source_report(source, SOURCE_REFUSED, "%s", found.kind->verdict);
    return true;
}

static struct outcome read_files(const struct input *input, struct workers *workers)
{
    struct outcome outcome = {0};
    bool may_go_on = true;
    for (uint32_t i = 0; may_go_on && (i == 0 || i < input->path_count); i++) {
        struct source source;
        source_open(&source, input->path_count ? input->paths[i] : "-",
                    input->format->directory_entry);
        if (input->format->follows_pipes)
            source_follow(&source);
        may_go_on = parse_source(input->format, workers, &source, i, &outcome);
        if (may_go_on && source_check(&source) != STATUS_OK)
            outcome.status = STATUS_FAILED;
        outcome.lines += source.lines;
        source_close(&source);
    }
    return outcome;
}

static void note_totals(struct sink *sink, const char *record, uint64_t lines)
{
    if (lines)
        notes_total(&sink->notes, "read %" PRIu64 " %s%s in %" PRIu64 " line%s", sink->records,
                    record, plural(sink->records), lines, plural(lines));
    else
        notes_total(&sink->notes, "read %" PRIu64 " %s%s", sink->records, record,
                    plural(sink->records));
}

enum status input_read(const struct input *input, struct sink *sink)
{
    const struct format *format = input->format;
    progress_enable();
    struct workers *workers = workers_create(format, input->settings, sink, input->threads);
    struct outcome outcome = read_files(input, workers);
    workers_finish(workers);
    progress_clear();
    sink_exit_if_failed(sink);

    bool is_junk = !sink->records && outcome.has_unknown_text && !outcome.has_own_kind;
    if (is_junk && format->wrong_text && !input->allows_only_junk)
        fail(STATUS_MISUSE, "%s", format->wrong_text);
    note_totals(sink, format->record, outcome.lines);
    return outcome.status;
}

struct buffer input_read_whole(const char *path)
{
    struct source source;
    source_open(&source, path, NULL);
    const struct signature *kind = detect_source(&source, NULL).kind;
    if (kind && !signature_is_text(kind))
        source_report(&source, SOURCE_REFUSED, "%s", kind->verdict);

    struct buffer text = {0};
    struct block block = {0};
    struct reader reader = {.source = &source};
    while (reader_next(&reader, &block, NULL))
        buffer_add(&text, block_text(&block));
    if (source_check(&source) != STATUS_OK)
        exit(STATUS_FAILED);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
    source_close(&source);
    return text;
}
