#include "collapse/perf/file/recording.h"

#include "collapse/perf/file/header.h"
#include "common/base/cursor.h"

#define PREFETCH_SIZE 1024
#define HEADERS_AHEAD 12
#define BODIES_AHEAD 2

static const struct note_kind corrupt = {"record", "left out for being corrupt", NULL};

static void check_event(struct source *source, const struct perf_event_attr *event)
{
    if (!record_knows_fields(event))
        source_decline(source, "its samples have fields that are newer than this program");
}

void recording_open(struct recording *recording, struct source *source, struct sink *sink)
{
    *recording = (struct recording){.source = source, .sink = sink};
    uint64_t end = perfdata_header_read(source, &recording->metadata);
    array_for_each(event, &recording->metadata.events)
        check_event(source, &event->attributes);
    batches_open(&recording->batches, source, &recording->metadata, end);
}

void recording_close(struct recording *recording)
{
    deferrals_deinit(&recording->deferrals);
    batches_close(&recording->batches);
    metadata_deinit(&recording->metadata);
}

void recording_decline(struct recording *recording, const char *what)
{
    batches_pause(&recording->batches);
    source_decline(recording->source, what);
    recording->is_declined = true;
}

/* A perf_event_attr, whose second field is its size; then its counters' ids. */
static bool take_attributes(struct recording *recording, struct str body)
{
    struct cursor cursor = {body};
    cursor_u32(&cursor);
    uint32_t size = cursor_u32(&cursor);
    if (size > body.len ||
        !metadata_add_event(&recording->metadata, str_head(body, size), str_skip(body, size)))
        return false;
    check_event(recording->source, &array_last(&recording->metadata.events).attributes);
    return true;
}

static bool take_feature(struct recording *recording, struct str body)
{
    struct cursor cursor = {body};
    uint64_t feature = cursor_u64(&cursor);
    return metadata_add_feature(&recording->metadata, feature, cursor.rest);
}

static bool take_metadata(struct recording *recording, const struct raw_record *raw)
{
    switch (raw->type) {
    case RECORD_ATTRIBUTES:
        return take_attributes(recording, raw->body);
    case RECORD_FEATURE:
        return take_feature(recording, raw->body);
    case RECORD_BUILD_ID:
        return metadata_add_build_id(&recording->metadata, raw->misc, raw->body);
    case RECORD_TRACING_DATA:
        return metadata_add_feature(&recording->metadata, FEATURE_TRACING_DATA, raw->body);
    case RECORD_THREAD_MAP:
        return metadata_add_targets(&recording->metadata, raw->body);
    case RECORD_EVENT_UPDATE:
        return metadata_update_event(&recording->metadata, raw->body);
    case RECORD_AUX_INFO:
    case RECORD_AUX_DATA:
        source_decline(recording->source, "this recording has a hardware trace (AUX data)");
        return true;
    default:
        return true;
    }
}

static void leave_out(struct recording *recording, const struct raw_record *raw)
{
    source_corrupt(recording->source, raw->offset, "the record");
    sink_note(recording->sink, &corrupt);
}

/*
 * Later records were read a round ago, perhaps on another CPU, and the unwinder would wait for one
 * line of a stack after another. The stack's size stands at its end.
 */
static void prefetch_after(const record_list *records, size_t index)
{
    if (index + HEADERS_AHEAD >= records->count)
        return;
    __builtin_prefetch(records->items[index + HEADERS_AHEAD].header);
    __builtin_prefetch(records->items[index + HEADERS_AHEAD].header + CPU_CACHE_LINE);
    struct raw_record next;
    queued_record_load(&records->items[index + BODIES_AHEAD], &next);
    for (size_t i = 2 * CPU_CACHE_LINE; i < next.body.len && i < PREFETCH_SIZE; i += CPU_CACHE_LINE)
        __builtin_prefetch(next.body.data + i);
    __builtin_prefetch(next.body.data + next.body.len - 1);
}

static bool next_in_order(struct recording *recording, struct raw_record *raw)
{
    const struct batch *batch = &recording->batches.current;
    while (recording->taken == batch->records.count && !batch->is_last && !recording->is_declined) {
        const struct raw_record *ending = &batch->ending;
        if (record_matters(ending->type) || !take_metadata(recording, ending))
            leave_out(recording, ending);
        batches_advance(&recording->batches);
        recording->taken = 0;
    }
    if (recording->taken == batch->records.count || recording->is_declined)
        return false;
    prefetch_after(&batch->records, recording->taken);
    queued_record_load(&batch->records.items[recording->taken++], raw);
    return true;
}

bool recording_next(struct recording *recording, struct record *record)
{
    struct deferrals *deferrals = &recording->deferrals;
    for (struct raw_record raw;;) {
        if (deferrals_next(deferrals, &raw)) {
            record_decode(&recording->metadata, &raw, record);
            deferrals_join(deferrals, record);
            return true;
        }
        if (!next_in_order(recording, &raw)) {
            if (!deferrals_give_up(deferrals))
                return false;
        } else if (!record_decode(&recording->metadata, &raw, record)) {
            sink_note(recording->sink, &corrupt); /* an event has been added since it was read */
        } else if (!deferrals_offer(deferrals, &raw, record)) {
            return true;
        }
    }
}

/* The header has them only where perf went through the samples for their build ids. */
void recording_find_span(struct source *source, uint64_t *first, uint64_t *last)
{
    struct sink unheard;
    struct recording recording;
    sink_init(&unheard);
    source_allow_seeking(source, STR(""));
    recording_open(&recording, source, &unheard);
    *first = recording.metadata.first_sample;
    *last = recording.metadata.last_sample;

    bool is_stated = *last;
    for (struct record record; !is_stated && recording_next(&recording, &record);) {
        if (record.type != PERF_RECORD_SAMPLE)
            continue;
        *first = *first && *first < record.time ? *first : record.time;
        *last = *last > record.time ? *last : record.time;
    }
    recording_close(&recording);
    sink_deinit(&unheard);
    source_seek(source, 0);
}
