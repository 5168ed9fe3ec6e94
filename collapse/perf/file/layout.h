/* What perf itself adds to the kernel's format. No installed header declares it. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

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
    FEATURE_EVENT_NAMES = 12,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_DIRECTORY = 24,
    FEATURE_SIMPLEPERF_FILES = 128,
    FEATURE_SIMPLEPERF_INFO = 129,
    FEATURE_LIMIT = 256,
};

#define EVENT_UPDATE_NAME 2

#define MAX_BUILD_ID 20
#define MISC_BUILD_ID_HAS_SIZE (1 << 15)

/* The kernel's, but missing from the headers of Linux 5.4. */
#define MISC_MMAP_HAS_BUILD_ID (1 << 14)
#define READ_FORMAT_LOST (1 << 4)
#define BRANCHES_HAVE_INDEX (1 << 17)
#define BRANCHES_HAVE_COUNTERS (1 << 19)

/* A later kernel's bits may put anything anywhere in a sample. */
#define KNOWN_SAMPLE_FIELDS ((UINT64_C(1) << 25) - 1)
#define KNOWN_READ_FORMATS ((UINT64_C(1) << 5) - 1)
#define KNOWN_BRANCH_FLAGS ((UINT64_C(1) << 20) - 1)

/* Linux 6.19: a chain may end in this marker and a cookie, and this record brings the rest. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define RECORD_DEFERRED_CHAIN 22

/* In LOST_SAMPLES: a BPF filter dropped them, as it was asked to. */
#define MISC_LOST_TO_FILTER (1 << 15)
