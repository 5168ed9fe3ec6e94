/*
 * The rows of --list. Traces that interleave do not end in the order in which they begin, so rows
 * are held until no earlier one can come, and then moved to the table in the settings.
 */
#pragma once

#include "collapse/kernel/assemble/host.h"

/* Set `settings` and `sink`, and zero the rest. */
struct trace_table {
    const struct kernel_settings *settings;
    struct sink *sink;

    ARRAY(struct trace_row {
        struct location at;
        struct buffer text;
    }) rows;
    bool has_begun; /* the names of the columns are written */
};

void trace_table_deinit(struct trace_table *table);

void trace_table_add(struct trace_table *table, const struct call_trace *trace);

/* Writes the rows that lie before `end`. The last call names the columns even if there are none. */
void trace_table_release(struct trace_table *table, struct location end, bool is_last_call);
