/* Takes finished traces, holds those that later lines bear on, and folds or lists them. */
#pragma once

#include "collapse/kernel/fold.h"
#include "collapse/kernel/table.h"

#define END_OF_INPUT ((struct location){.input = UINT32_MAX})

static inline struct location location_min(struct location a, struct location b)
{
    return location_compare(a, b) <= 0 ? a : b;
}

struct trace_writer {
    const struct kernel_settings *settings;
    struct sink *sink;
    bool counts_boots;
    bool is_live; /* rows are printed while the log is read */
    bool needs_dates;
    struct date_reader dates;
    struct year_guess years;

    ARRAY(struct call_trace *) held; /* until it is known which boot is the last */
    struct selection selection;
    struct folder folder;
    struct trace_table table;
};

void trace_writer_init(struct trace_writer *writer, const struct kernel_settings *settings,
                       struct sink *sink);
void trace_writer_deinit(struct trace_writer *writer);

/* Takes the trace over. */
void trace_writer_add(struct trace_writer *writer, struct call_trace *trace);

/* Writes the host's blocked tasks, about whose locks no more will be said. */
void trace_writer_end_group(struct trace_writer *writer, struct log_host *host);

struct log_date trace_writer_read_date(struct trace_writer *writer, const struct log_host *host,
                                       const struct log_line *line);

/* After the last trace, for each host. */
void trace_writer_number_boots(struct trace_writer *writer, struct log_host *host);

/* After that. */
void trace_writer_finish(struct trace_writer *writer);
