/*
 * Text as a source of events. There is a reader for each stage, calls.c and stacks.c, and this is
 * what both do alike: they push events, and read the headings and losses between them.
 */
#pragma once

#include "collapse/ftrace/text/columns.h"

struct text_reader {
    struct trace_stage *stage;
    struct sink *sink;
    struct columns columns;
    bool has_loss_total; /* the heading has counted the events that were overwritten */
};

/* The reader owns the stage. */
void text_reader_init(struct text_reader *reader, struct trace_stage *stage);
void text_reader_deinit(struct text_reader *reader);

/* Pushes an event of the current line. */
static inline void text_push(struct text_reader *reader, struct trace_event *event)
{
    event->line = reader->sink->at.line;
    reader->stage->take(reader->stage, event);
}

/* If the line tells of lost events, notes them and pushes a TRACE_LOSS. */
bool text_read_loss(struct text_reader *reader, struct str line);

/* Pushes a TRACE_END, and forgets the trace. */
void text_end_trace(struct text_reader *reader);

/* Whether this is a trace's first line: "# tracer: nop", "cpus=4". */
bool text_is_title(struct str line);

/* Whether this is any of the lines that head a trace. */
bool text_is_heading(struct str line);
