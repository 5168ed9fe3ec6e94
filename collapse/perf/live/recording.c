#include "collapse/perf/live/recording.h"

static const struct note_kind lost = {"sample", "lost because a buffer was full",
                                      PERF_ADVICE_ON_LOSSES ", a lower -F or --call-graph=fp"};

static const struct perf_advice advice = {
    .lost = &lost,
    .waiting = {.switches = "record for longer",
                .stacks = PERF_ADVICE_ON_PRIVILEGE,
                .losses = PERF_ADVICE_ON_LOSSES},
};

static bool keeps_records(const struct recording *recording)
{
    return recording->settings->keep || recording->settings->max_size;
}

void recording_init(struct recording *recording, const struct live_settings *settings,
                    struct sink *sink)
{
    *recording = (struct recording){settings, sink, .runtimes = {settings, &sink->notes}};
    struct recorded_system *system = &recording->metadata.system;
    uname(&recording->system);
    system->host = str_from(recording->system.nodename);
    system->release = str_from(recording->system.release);
    system->architecture = str_from(recording->system.machine);
    system->is_live = system->is_clock_monotonic = true;

    perf_stage_init(&recording->stage, &settings->fold.sample, sink, &advice);
    resolver_init(&recording->resolver, &recording->stage, &recording->metadata,
                  &settings->fold.search, &settings->fold.time);
    keep_init(&recording->keep, settings->keep, &recording->metadata, &recording->resolver.machine);
}

void recording_deinit(struct recording *recording)
{
    resolver_deinit(&recording->resolver);
    perf_stage_deinit(&recording->stage);
    metadata_deinit(&recording->metadata);
}

uint32_t recording_add_event(struct recording *recording, const struct perf_event_attr *attributes,
                             struct str name, struct str ids)
{
    uint32_t index = (uint32_t)recording->metadata.events.count;
    metadata_add_event(&recording->metadata, KEY_OF(*attributes), ids);
    metadata_name_event(&recording->metadata, index, name);
    if (index == 0) /* so that a profile with no samples has its unit too */
        perf_stage_event(&recording->stage, name);
    return index;
}

void recording_push(struct recording *recording, const struct record *record)
{
    if (!resolver_push(&recording->resolver, record))
        sink_fail(recording->sink, STATUS_MISUSE, "%s", recording->resolver.refusal);
    if (keeps_records(recording))
        keep_add(&recording->keep, record);
    if ((int64_t)record->time > recording->latest)
        recording->latest = (int64_t)record->time;
    if (!recording->part_start)
        recording->part_start = recording->latest;
}

/* A report that nothing was lost has a time and no other meaning, to us and to perf. */
void recording_mark_time(struct recording *recording, int64_t time)
{
    if (time > recording->latest)
        recording_push(recording, &(struct record){LOSS_RECORD, (uint64_t)time, NO_TID, NO_TID});
}

bool recording_must_end(const struct recording *recording)
{
    uint64_t max_size = recording->settings->max_size;
    return recording->sink->failure.status || (max_size && keep_size(&recording->keep) >= max_size);
}

/* Each part tells its own duration, since a reader adds them up. */
static void end_part(struct recording *recording)
{
    frames_name_late(&recording->resolver.frames);
    sink_account(recording->sink)->duration = (uint64_t)(recording->latest - recording->part_start);
    recording->part_start = recording->latest;
}

void recording_settle(struct recording *recording)
{
    perf_stage_settle(&recording->stage);
    end_part(recording);
}

bool recording_finish(struct recording *recording)
{
    runtimes_ask_jvms(&recording->runtimes, &recording->resolver.machine.modules, true);
    resolver_finish(&recording->resolver);
    perf_stage_finish(&recording->stage);
    end_part(recording);

    int error = keep_finish(&recording->keep);
    if (error)
        message("cannot write %s: %s; free some space, or set --max-size",
                recording->settings->keep, strerror(error));
    return !error;
}
