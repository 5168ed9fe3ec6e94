/* Made-up recordings in pipe mode, for what perf cannot be brought to record at will. */
#pragma once

#include "collapse/perf/file/layout.h"
#include "common/base/buffer.h"

#define WORDS(...) KEY_OF(((const uint64_t[]){__VA_ARGS__}))
#define TASK(pid, tid) ((uint64_t)(tid) << 32 | (pid))

/* Samples are TASK, time, period, chain. Other records end in TASK, time. */
#define MADE_FIELDS                                                                                \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

/* The header, and one event with the id 1. With no sample_type, it gets MADE_FIELDS. */
struct buffer made_start(struct perf_event_attr event);

void made_event(struct buffer *made, struct perf_event_attr event, uint64_t id);
void made_record(struct buffer *made, uint32_t type, uint16_t misc, struct str body);

/* A record of some words, a text that may be NULL, and the time. */
void made_side_band(struct buffer *made, uint32_t type, uint16_t misc, uint64_t time,
                    struct str words, const char *text);

void made_comm(struct buffer *made, uint64_t time, uint64_t task, const char *comm);

/* Maps 0x1000 executable bytes of a file's start. */
void made_mapping(struct buffer *made, uint64_t time, uint32_t pid, uint64_t start,
                  const char *path);

/* With a period of 1. */
void made_sample(struct buffer *made, uint64_t time, uint64_t task, struct str chain);

/* A descriptor of a file that holds these bytes. */
int made_file(struct str bytes);
