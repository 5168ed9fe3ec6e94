/* One line of function_graph text, taken apart. */
#pragma once

#include "collapse/ftrace/loss.h"
#include "collapse/ftrace/prefix.h"

enum line_kind {
    LINE_ENTRY,   /* "f() {" */
    LINE_LEAF,    /* "f();" */
    LINE_EXIT,    /* "}" */
    LINE_UNTIMED, /* a leaf or an exit where there is no duration column */
    LINE_BANNER,  /* "1)  db-flus-280   =>  web wor-279" */
    LINE_LOSS,
    LINE_TITLE,   /* a capture's first: "# tracer: function_graph", "cpus=4" */
    LINE_ASIDE,   /* part of a trace, but no call: a heading, a comment, an event */
    LINE_DAMAGED, /* it was a call, before it was cut or wrapped */
    LINE_FOREIGN,
};

/* A duration that does not fit. */
#define TOO_LONG UINT64_MAX

/* Its strings are slices of the text, or of the memo. */
struct graph_line {
    enum line_kind kind;
    struct trace_prefix prefix; /* of a banner, the task that leaves the CPU */
    struct task_text next;      /* of a banner, the task that gets it */
    struct loss loss;

    size_t depth;
    struct str function; /* an exit may have none */
    uint64_t ns;         /* of a leaf or an exit */
};

/* What the lines before have shown. Empty when zeroed, and never moved. */
struct graph_memo {
    struct prefix_memo prefix;
    struct prefix_memo columns;
    bool is_kernel_layout;
};

void graph_line_parse(struct graph_memo *memo, struct str text, struct graph_line *line);

static inline bool graph_line_is_call(const struct graph_line *line)
{
    return line->kind <= LINE_EXIT;
}

/* Whether the line that was parsed last is a call whose columns, having no time, may repeat. */
static inline bool graph_line_may_repeat(const struct graph_memo *memo,
                                         const struct graph_line *line)
{
    return memo->is_kernel_layout && memo->columns.len && graph_line_is_call(line) &&
           !line->prefix.time.len;
}

/*
 * If the first of `lines` is a call that repeats those columns, takes it off and puts it in `line`.
 * If not, `line` is of no more use.
 */
bool graph_line_take_alike(const struct graph_memo *memo, struct str *lines,
                           struct graph_line *line);

/* The depth that the line's task was at before it: how many calls must be open. */
static inline size_t graph_line_callers(const struct graph_line *line)
{
    return line->depth + (line->kind == LINE_EXIT);
}
