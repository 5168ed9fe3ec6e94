/* The fields of a tracepoint's samples, whose layout differs from kernel to kernel. */
#pragma once

#include "collapse/perf/file/metadata.h"

struct tracepoint_field {
    uint64_t offset;
    uint64_t size; /* 0 where the recording does not describe such a field */
};

struct tracepoint_field tracepoint_find_field(const struct metadata *metadata, uint32_t event,
                                              const char *name);

/* A number in a sample's raw bytes. False if it is not there. */
bool tracepoint_read(struct tracepoint_field field, struct str raw, uint64_t *value);
