#include "collapse/perf/file/parser.h"

#include "collapse/perf/file/rounds.h"
#include "collapse/perf/records/resolver.h"
#include "collapse/signatures.h"

struct parser {
    const struct perfdata_settings *settings;
    struct perf_stage stage;
};

static const struct note_kind corrupt = {"record", "left out for being corrupt", NULL};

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
    struct perfdata_header header;
    source_allow_seeking(source, STR(""));
    perfdata_header_read(&header, source);
    struct interval extent = header.sample_times;
    if (extent.start < 0 || extent.end <= extent.start) {
        extent = (struct interval){0};
        rounds_read(source, &header, &(struct record_taker){extend_by_sample, &extent});
    }
    metadata_deinit(&header.metadata);
    source_seek(source, 0);
    return extent;
}

static bool push_record(void *resolver, const struct record *record)
{
    return resolver_push(resolver, record);
}

static void fold_records(struct parser *parser, struct source *source,
                         struct perfdata_header *header, const struct time_list *times)
{
    struct perf_stage *stage = &parser->stage;
    struct resolver resolver;
    resolver_init(&resolver, stage, &header->metadata, &parser->settings->search, times);
    struct record_taker taker = {push_record, &resolver, .wants_switches = stage->waiting,
                                 .may_use_thread = stage->settings->threads > 1};
    uint64_t corrupt_count = rounds_read(source, header, &taker);
    notes_count(&stage->sink->notes, &corrupt, corrupt_count, stage->sink->at);
    if (resolver.refusal)
        source_decline(source, resolver.refusal);
    if (!source_has_failed(source)) {
        bool has_pid = metadata_is_target(&header->metadata, (uint32_t)stage->sleepers.pid);
        sleepers_check_header(&stage->sleepers, header->started_at, has_pid, stage->sink);
        resolver_finish(&resolver);
    }
    resolver_deinit(&resolver);
}

static void read_file(void *state, struct source *source)
{
    struct parser *parser = state;
    const struct time_list *wanted = &parser->settings->time;
    struct time_list times = time_list_resolve(
        wanted, wanted->is_in_percent ? find_extent(source) : (struct interval){0});

    struct perfdata_header header;
    perfdata_header_read(&header, source);
    recorded_system_set_dates(&header.metadata.system, source->fd);
    perf_stage_add_sleepers(&parser->stage, header.sleepers);
    fold_records(parser, source, &header, &times);
    metadata_deinit(&header.metadata);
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
