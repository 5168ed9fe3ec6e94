/*
 * Text as a source of events. There is a reader for each stage: calls.c and stacks.c. Both start
 * with a struct text_reader, which pushes their events and reads the lines between events.
 */
#pragma once

#include "collapse/ftrace/text/columns.h"

struct text_reader {
    struct trace_stage *stage;
    struct sink *sink;
    struct columns columns;
    struct pattern_table shapes;
    bool has_loss_total; /* the heading has counted the events that were overwritten */
};

enum text_role {
    TEXT_UNKNOWN,
    TEXT_TITLE,   /* a trace's first line */
    TEXT_HEADING, /* any other line above its events */
    TEXT_BANNER,
    TEXT_OVERWRITTEN, /* the total of all CPUs' losses */
    TEXT_LATE_START,  /* this CPU's older events were overwritten */
    TEXT_DROPPED,
};

/* The functions of a struct format. A reader owns its stage. */
void *call_reader_create(struct trace_stage *stage);
void call_reader_line(void *state, struct str line);
void call_reader_end_of_file(void *state);
void call_reader_destroy(void *state);

void *stack_reader_create(struct trace_stage *stage);
void stack_reader_line(void *state, struct str line);
void stack_reader_end_of_file(void *state);
void stack_reader_finish(void *state);
void stack_reader_destroy(void *state);

/* `size` is that of the whole reader, whose other members are zeroed. */
void *text_reader_create(struct trace_stage *stage, size_t size);
void text_reader_finish(void *state);
void text_reader_destroy(void *state);

/* Pushes an event of the current line. */
static inline void text_push(struct text_reader *reader, struct trace_event *event)
{
    event->line = reader->sink->at.line;
    reader->stage->take(reader->stage, event);
}

/* Tells what a line with no prefix is. For a banner or a loss, also pushes its event. */
enum text_role text_read_other(struct text_reader *reader, struct str line);

/* Pushes a TRACE_END, and forgets the trace. */
void text_end_trace(struct text_reader *reader, bool ends_file);
