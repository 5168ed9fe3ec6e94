/* Turns a trace into a sample: "6.1.0;Hung Task Call Trace;job(7);ksys_read+0x1c;schedule+0x5a". */
#pragma once

#include "collapse/kernel/output/selection.h"

/* Set `settings` and `sink`, and zero the rest. */
struct folder {
    const struct kernel_settings *settings;
    struct sink *sink;

    struct buffer text;
    stack_id stack; /* being built */
    size_t stack_bytes;
    enum {
        NO_CLOCK_YET,
        ON_CALENDAR,
        ON_UPTIME
    } clock;
    ARRAY(struct dated_sample {
        stack_id stack;
        weight_t weight;
        struct log_date date;
    }) dated; /* held until their years are known */
};

void folder_deinit(struct folder *folder);

void folder_add(struct folder *folder, const struct call_trace *trace);

/* Adds the samples that have waited for their years. */
void folder_finish(struct folder *folder, const struct year_guess *years);
