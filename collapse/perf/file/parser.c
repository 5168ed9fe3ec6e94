#include "collapse/perf/file/parser.h"

#include "collapse/perf/file/rounds.h"
#include "collapse/perf/records/resolver.h"
#include "collapse/signatures.h"

struct parser {
    const struct perfdata_settings *settings;
    struct perf_stage stage;
};

/* One reading of one file. */
struct pass {
    struct source *source;
    struct perfdata_header header;
    bool wants_switches;
    bool may_use_thread;

    uint64_t corrupt_records;
    uint64_t corrupt_offset; /* of the first */
};

/* Returns false to stop the reading. */
typedef bool record_taker(void *context, const struct record *record);

static const struct note_kind corrupt = {"record", "left out for being corrupt", NULL};

static void leave_out(struct pass *pass, uint64_t offset)
{
    if (!pass->corrupt_records++ || offset < pass->corrupt_offset)
        pass->corrupt_offset = offset;
}

static bool read_batch(struct pass *pass, const struct batch *batch, record_taker *take,
                       void *context)
{
    array_for_each(queued, &batch->records) {
        struct raw_record raw = queued_record_load(queued);
        struct record record;
        if (!record_decode(&pass->header.metadata, &raw, &record))
            leave_out(pass, queued->offset);
        else if (!take(context, &record))
            return false;
    }
    if (batch->last.raw.type &&
        !perfdata_header_take(&pass->header, pass->source, &batch->last.raw))
        leave_out(pass, batch->last.offset);
    return true;
}

/* Decodes the records that follow the header, and hands them to `take` in the order of time. */
static void read_records(struct pass *pass, record_taker *take, void *context)
{
    struct rounds rounds;
    rounds_open(&rounds, pass->source, &pass->header, pass->wants_switches, pass->may_use_thread);
    const struct batch *batch;
    while ((batch = rounds_next(&rounds)) && read_batch(pass, batch, take, context))
        continue;
    rounds_close(&rounds);
}

static bool extend_by_sample(void *context, const struct record *record)
{
    struct interval *extent = context;
    int64_t time = (int64_t)record->time;
    if (record->kind == SAMPLE_RECORD && time > 0) {
        extent->start = extent->start && extent->start < time ? extent->start : time;
        extent->end = extent->end > time ? extent->end : time;
    }
    return true;
}

/*
 * The times of the first sample and the last. The header has them only where perf went through the
 * samples for their build ids. Leaves the source at its start.
 */
static struct interval find_extent(struct source *source)
{
    struct pass pass = {source};
    source_allow_seeking(source, STR(""));
    perfdata_header_read(&pass.header, source);
    struct interval extent = pass.header.sample_times;
    if (extent.start < 0 || extent.end <= extent.start) {
        extent = (struct interval){0};
        read_records(&pass, extend_by_sample, &extent);
    }
    perfdata_header_deinit(&pass.header);
    source_seek(source, 0);
    return extent;
}

static bool push_record(void *resolver, const struct record *record)
{
    return resolver_push(resolver, record);
}

static void finish_pass(struct pass *pass, struct resolver *resolver)
{
    struct perf_stage *stage = resolver->stage;
    if (resolver->refusal)
        source_decline(pass->source, resolver->refusal);
    if (pass->corrupt_records)
        source_corrupt(pass->source, pass->corrupt_offset, "the record");
    notes_count(&stage->sink->notes, &corrupt, pass->corrupt_records, stage->sink->at);
    if (source_has_failed(pass->source))
        return;
    sleepers_check_start(&stage->sleepers, pass->header.started_at, stage->sink);
    resolver_finish(resolver);
}

static void read_file(void *state, struct source *source)
{
    struct parser *parser = state;
    const struct perfdata_settings *settings = parser->settings;
    struct time_list times = time_list_resolve(
        &settings->time, settings->time.is_in_percent ? find_extent(source) : (struct interval){0});

    struct pass pass = {source, .wants_switches = parser->stage.waiting,
                        .may_use_thread = settings->sample.threads > 1};
    perfdata_header_read(&pass.header, source);
    recorded_system_set_dates(&pass.header.metadata.system, source->fd);

    struct resolver resolver;
    resolver_init(&resolver, &parser->stage, &pass.header.metadata, &settings->search, &times);
    read_records(&pass, push_record, &resolver);
    finish_pass(&pass, &resolver);
    resolver_deinit(&resolver);

    perfdata_header_deinit(&pass.header);
    array_deinit(&times.intervals);
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->settings = settings;
    perf_stage_init(&parser->stage, &parser->settings->sample, sink, &resolver_advice);
    return parser;
}

static void finish(void *state)
{
    struct parser *parser = state;
    perf_stage_finish(&parser->stage);
}

static void destroy(void *state)
{
    struct parser *parser = state;
    perf_stage_deinit(&parser->stage);
    free(parser);
}

const struct format perfdata_format = {
    .signature = &perfdata_signature,
    .record = "sample",
    .settings_size = sizeof(struct perfdata_settings),
    .refuses_at_once = true,
    .create = create,
    .finish = finish,
    .destroy = destroy,
    .read = read_file,
    .directory_entry = "data",
};
