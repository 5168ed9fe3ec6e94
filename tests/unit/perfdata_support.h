/* Folds a made-up recording, and checks what it gives. */
#pragma once

#include "collapse/perf/file/parser.h"
#include "tests/unit/perfdata_made.h"
#include "tests/unit/support.h"

#define SYMFS "tests/cases/perfdata/symfs"
#define SHOP TASK(7, 7)
#define TEXT UINT64_C(0xffffffff81000000)

extern const struct perf_event_attr cycles;
extern const struct perfdata_settings plain;

/* Of the last fold_recording(). */
extern struct folded_recording {
    struct sink sink;
    struct buffer damage;
    enum source_state outcome;
} last;

/* Both free the recording. */
void fold_recording(const struct perfdata_settings *settings, struct buffer *made);
void assert_gives(const struct perfdata_settings *settings, struct buffer *made,
                  const char *expected);

/* The task SHOP, with /a mapped at 0x1000. */
struct buffer start_shop(void);
void end_round(struct buffer *made);
