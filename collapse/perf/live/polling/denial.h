/* Why the kernel will not let us see a thread, and the least that would cure it. */
#pragma once

#include "common/base/buffer.h"

/* Adds the cause and its cure. False if nothing stands in the way, or if the thread is gone. */
bool denial_explain(uint32_t tid, bool needs_stop, struct buffer *cause);
