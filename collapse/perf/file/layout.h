/* What perf itself adds to the kernel's format. No installed header declares it. */
#pragma once

#include "collapse/perf/records/abi.h"

#define MAGIC "PERFILE2"
#define OTHER_ENDIAN_MAGIC "2ELIFREP"
#define VERSION_1_MAGIC "PERFFILE"
#define OTHER_ENDIAN_VERSION_1_MAGIC "ELIFFREP"

struct section {
    uint64_t offset;
    uint64_t size;
};

/* In pipe mode the header ends after its size, and records stand in for the sections. */
struct file_header {
    char magic[8];
    uint64_t size;
    uint64_t attribute_size;
    struct section attributes;
    struct section data;
    struct section unused;
    uint64_t features[4]; /* a bit for each section that is listed after the data */
};

#define PIPE_HEADER_SIZE 16

enum record_type {
    RECORD_ATTRIBUTES = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUX_INFO = 70,
    RECORD_AUX_DATA = 71,
    RECORD_THREAD_MAP = 73,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_ALIGNED = 83, /* perf 6.16 */
    RECORD_IMPLAUSIBLE = 128,       /* leaves room for types that perf has yet to add */
};

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_DIRECTORY = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_SIMPLEPERF_FILES = 128,
    FEATURE_SIMPLEPERF_INFO = 129,
    FEATURE_LIMIT = 256,
};

#define EVENT_UPDATE_NAME 2

#define MISC_BUILD_ID_HAS_SIZE (1 << 15)
