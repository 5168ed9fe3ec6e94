#include "collapse/perf/live/recording.h"

static const struct perf_advice advice = {
    .waiting = {.switches = "record for longer",
                .stacks = PERF_ADVICE_ON_PRIVILEGE,
                .losses = PERF_ADVICE_ON_LOSSES},
};

void recording_init(struct recording *recording, const struct live_settings *settings,
                    struct sink *sink)
{
    *recording = (struct recording){settings, sink};
    struct recorded_system *system = &recording->metadata.system;
    uname(&recording->system);
    system->host = str_from(recording->system.nodename);
    system->release = str_from(recording->system.release);
    system->architecture = str_from(recording->system.machine);

    perf_stage_init(&recording->stage, &settings->fold.sample, sink, &advice);
    resolver_init(&recording->resolver, &recording->stage, &recording->metadata,
                  &settings->fold.search, &settings->fold.time);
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
    return index;
}

void recording_push(struct recording *recording, const struct record *record)
{
    if (!resolver_push(&recording->resolver, record))
        sink_fail(recording->sink, STATUS_MISUSE, "%s", recording->resolver.refusal);
}

/* A report that nothing was lost has a time and no other meaning, to us and to perf. */
void recording_mark_time(struct recording *recording, int64_t time)
{
    recording_push(recording, &(struct record){LOSS_RECORD, (uint64_t)time, NO_TID, NO_TID});
}

void recording_finish(struct recording *recording)
{
    resolver_finish(&recording->resolver);
    perf_stage_finish(&recording->stage);
}
