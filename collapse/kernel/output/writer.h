/*
 * Writes each trace that the options keep: as a row of --list, or as a sample such as
 *
 *     6.1.0;Hung Task Call Trace;job(7);ksys_read+0x1c;schedule+0x5a 1
 */
#pragma once

#include "collapse/kernel/output/selection.h"

struct trace_writer {
    const struct kernel_settings *settings;
    struct sink *sink;
    struct selection selection;
    struct buffer text; /* of the frame or the cell that is being built */

    stack_id stack; /* being built */
    size_t stack_bytes;
    enum {
        NO_CLOCK_YET,
        ON_CALENDAR,
        ON_UPTIME
    } clock;
    ARRAY(struct dated_sample {
        struct sample sample;
        struct log_date date;
    }) dated; /* held until their years are known */

    /* Traces that interleave do not end in the order in which they begin, so rows are sorted. */
    ARRAY(struct trace_row {
        struct location at;
        struct buffer text;
    }) rows;
    bool has_columns; /* the names of the columns are written */
};

void trace_writer_init(struct trace_writer *writer, const struct kernel_settings *settings,
                       struct sink *sink);
void trace_writer_deinit(struct trace_writer *writer);

void trace_writer_add(struct trace_writer *writer, const struct call_trace *trace);

/* Moves the rows that lie before `end` to the table in the settings. */
void trace_writer_release_rows(struct trace_writer *writer, struct location end);

/* Writes all that is still held. */
void trace_writer_finish(struct trace_writer *writer, const struct year_guess *years);
