/* Reads the tracepoints and stacks in text. The functions are those that a struct format has. */
#pragma once

#include "collapse/ftrace/event.h"

/* The reader owns the stage. */
void *stack_reader_create(struct trace_stage *stage);
void stack_reader_line(void *state, struct str line);
void stack_reader_end_of_file(void *state);
void stack_reader_finish(void *state);
void stack_reader_destroy(void *state);
