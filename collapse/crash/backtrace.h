/* The frames of one task, and what their names tell about it. */
#pragma once

#include "common/base/pattern.h"
#include "common/input/sink.h"

/* The names are the sink's. */
struct backtrace {
    struct sink *sink;
    struct frame_list labels; /* the frames as they are drawn, innermost first */
    name_list functions;      /* the bare name of each */
    struct pattern_table activities;
};

void backtrace_init(struct backtrace *backtrace, struct sink *sink);
void backtrace_deinit(struct backtrace *backtrace);
void backtrace_clear(struct backtrace *backtrace);

void backtrace_push(struct backtrace *backtrace, const struct frame *frame);

/* Removes `count` frames, from the one at `start` outwards. */
void backtrace_remove(struct backtrace *backtrace, size_t start, size_t count);

/* Removes what stands between the innermost do_syscall_64 and its caller. Returns how many. */
size_t backtrace_drop_stale(struct backtrace *backtrace);

/* Whether the task panicked, or was handling an interrupt other than the dump's own. */
bool backtrace_is_busy(struct backtrace *backtrace);
