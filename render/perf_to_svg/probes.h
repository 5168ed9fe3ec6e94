/* Finds out, by trying, what this kernel and this perf let the user record. */
#pragma once

#include "common/base/buffer.h"

bool may_lock(size_t size);
bool may_sample_kernel(void);
bool may_trace_scheduler(void);

/* Whether perf must be given --user-callchains. */
bool needs_user_chains(void);

bool can_record_build_ids(void);
bool may_read_tracepoints(void);

/* What perf prints on standard error as it accepts these events. The caller frees it. */
struct buffer tracepoint_warnings(const char *events);
