/* Reads the calls in function_graph text. The functions are those that a struct format has. */
#pragma once

#include "collapse/ftrace/event.h"

/* The reader owns the stage. */
void *call_reader_create(struct trace_stage *stage);
void call_reader_line(void *state, struct str line);
void call_reader_end_of_file(void *state);
void call_reader_finish(void *state);
void call_reader_destroy(void *state);
