/*
 * Takes the typed records of one recording, in the order of time, and hands the stage what they
 * mean. This is where a source of records plugs in, be it a file, a ring buffer or a debugger:
 *
 *     perf_stage_init(&stage, &settings, &sink, &resolver_advice);
 *     metadata_add_event(&metadata, KEY_OF(attributes), ids);      for each event
 *     resolver_init(&resolver, &stage, &metadata, &search, &times);
 *
 *     record_decode(&metadata, &raw, &record);    or fill the record, if it never was bytes
 *     resolver_push(&resolver, &record);          for each record
 *
 *     resolver_finish(&resolver);
 *     perf_stage_finish(&stage);
 *
 * The source needs no file. Before a task's first sample it pushes a COMM_RECORD, and a
 * MAPPING_RECORD for each range of code. A sample has a chain, or registers and a copy of the
 * stack, or both. The sink's tree may be read between any two records.
 *
 * Mappings, names, forks and exits update the model of the machine. A sample is unwound
 * (callchain.h), named (frames.h) and added to the stage before resolver_push() returns, so no
 * record has to outlive the call.
 */
#pragma once

#include "collapse/perf/records/frames.h"
#include "collapse/perf/stage/stage.h"

/* What has been worked out for one of the metadata's events at its first sample. */
struct resolved_event {
    bool is_known;
    event_id id; /* in the stage */
    struct tracepoint_field prev_pid;
    struct tracepoint_field prev_state;
    struct tracepoint_field other_pid;
};

/* The stack to which a wait's call chain has led. Threads wait in few places, again and again. */
struct known_wait {
    stack_id stack;            /* EMPTY_STACK if the chain has to be resolved each time */
    uint32_t by_frame_pointer; /* what it adds to the chain_counts of the same names */
    uint32_t without_callers;
};

struct resolver {
    struct perf_stage *stage;
    const struct metadata *metadata;
    const struct time_list *times;

    struct machine machine;
    struct callchain chain;
    struct frames frames;
    ARRAY(struct resolved_event) events;
    MEMO(struct known_wait) waits; /* by the task, its maps and the chain */
    struct buffer key;
    MEMO(uint64_t) counter_values; /* by a counter's id and a thread */

    uint64_t lost_in_buffers;
    uint64_t lost_by_events;
    const char *refusal; /* once resolver_push() has failed, what it could not read */
};

/* For perf_stage_init(). */
extern const struct perf_advice resolver_advice;

/* The arguments must outlive the resolver, which must not move. No `times` means all. */
void resolver_init(struct resolver *resolver, struct perf_stage *stage,
                   const struct metadata *metadata, const struct symbol_search *search,
                   const struct time_list *times);
void resolver_deinit(struct resolver *resolver);

/* False if only perf itself can read this recording. */
bool resolver_push(struct resolver *resolver, const struct record *record);

/* After the last record: ends the stage's file, and adds the notes on the recording. */
void resolver_finish(struct resolver *resolver);
