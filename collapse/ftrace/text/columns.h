/*
 * The columns that stand before an event in a line of text, and give its origin and time stamp.
 * The kernel and trace-cmd print a prefix, whose layout depends on the options and the release:
 *
 *        db-flush-22-178     [001] d.h1.     7.827299: mm_page_alloc: ...
 *     db-flush-178       1d.h1. 97403us#: mm_page_alloc: ...
 *
 * Under function_graph the kernel prints graph columns instead. Any but the last may be absent:
 *
 *     64.707985 |   1)  db-flus-178   |  ...1. | + 73.961 us   |    fdget();
 */
#pragma once

#include "collapse/ftrace/event.h"
#include "collapse/ftrace/text/scan.h"

/* A prefix ends within this many bytes, so an event's own text is not searched for one. */
#define MAX_PREFIX 256

/* The last columns that were parsed, and their result. The next line mostly repeats them. */
struct recent_columns {
    char text[MAX_PREFIX];
    size_t len;
    struct trace_origin origin;
};

struct columns {
    struct sink *sink;
    bool reads_stamps;
    const char *clock;  /* the last one given to sink_set_clock() */
    struct names rings; /* numbers each pair of an instance and a CPU */

    struct recent_columns prefix; /* up to its stamp's last run of digits */
    size_t stamp_start;           /* in that prefix */
    struct recent_columns graph;  /* between the stamp and the duration */
};

/* Forgets the trace. The next one numbers its rings anew. */
void columns_reset(struct columns *columns);

/* The origin of an event that names no task. `instance` is empty for the top buffer. */
struct trace_origin columns_origin(struct columns *columns, struct str instance, uint32_t cpu);

/* An empty `comm` is no name. */
struct trace_task columns_task(struct columns *columns, uint32_t pid, struct str comm);

/* Removes a prefix and the blanks after it, and fills the event's origin and stamp. */
bool columns_take_prefix(struct columns *columns, struct str *line, struct trace_event *event);

/* The same for graph columns. `duration` gets the number in the last one, which may be blank. */
bool columns_take_graph(struct columns *columns, struct str *line, struct trace_event *event,
                        struct str *duration);

/* Removes " 1)", the CPU among graph columns. */
bool columns_take_cpu(struct str *text, uint32_t *cpu);
