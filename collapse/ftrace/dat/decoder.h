/*
 * Turns the records of a trace.dat into events. libtracecmd and libtraceevent trust the file, and
 * a damaged one can crash them or keep them busy for ever. So this runs in a child process, which
 * writes messages to a pipe. Each is a byte for its kind, and then the body listed below.
 *
 * Names in the events are numbered in the order of their MESSAGE_NAME. A stack is sent as a name
 * too: its frames from the outermost on, each followed by a line feed.
 */
#pragma once

#include <stdio.h>

#include "collapse/ftrace/event.h"

enum dat_message {
    MESSAGE_NAME,    /* a size_t, and a text of that length */
    MESSAGE_EVENT,   /* a trace_event, and for a TRACE_POINT a dat_point */
    MESSAGE_LOST,    /* a uint64_t for trace_note_loss() */
    MESSAGE_DONE,    /* this and the following ones end the file */
    MESSAGE_DAMAGED, /* what was whole has been sent */
    MESSAGE_REFUSED, /* the last name says why */
};

/* A tracepoint with the fields that the stage needs, in the order of its trace_needs. */
struct dat_point {
    struct tracepoint point;
    uint64_t numbers[MAX_NEEDED_NUMBERS];
    bool has_number[MAX_NEEDED_NUMBERS];
    name_id flags; /* or NO_NAME */
};

/* Sends all of the file, and ends the process. */
_Noreturn void dat_decode(int fd, const struct trace_needs *needs, FILE *out);
