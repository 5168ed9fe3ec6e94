/* Turns a trace into a sample. */
#pragma once

#include "collapse/kernel/selection.h"

/* Starts zeroed but for the first two. */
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
    }) dated; /* until their years are known */
};

void folder_deinit(struct folder *folder);

void folder_add(struct folder *folder, const struct call_trace *trace);

void folder_finish(struct folder *folder, const struct year_guess *years);
