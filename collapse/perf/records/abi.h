/* The parts of the kernel's interface that <linux/perf_event.h> of Linux 5.4 lacks. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#define MAX_BUILD_ID 20
#define MISC_MMAP_HAS_BUILD_ID (1 << 14)
#define READ_FORMAT_LOST (1 << 4)
#define BRANCHES_HAVE_INDEX (1 << 17)
#define BRANCHES_HAVE_COUNTERS (1 << 19)

/* In LOST_SAMPLES: a BPF filter dropped them, as it was asked to. */
#define MISC_LOST_TO_FILTER (1 << 15)

/* Linux 6.19: a chain may end in this marker and a cookie, and this record brings the rest. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define RECORD_DEFERRED_CHAIN 22

/* The flags of Linux 6.19. Those of a later kernel may put anything anywhere in a sample. */
#define KNOWN_SAMPLE_FIELDS ((UINT64_C(1) << 25) - 1)
#define KNOWN_READ_FORMATS ((UINT64_C(1) << 5) - 1)
#define KNOWN_BRANCH_FLAGS ((UINT64_C(1) << 20) - 1)
