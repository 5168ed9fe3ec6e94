/*
 * Assembles the messages of one host, or of one caller on it, into traces. Headers start or add to
 * a pending report, a title opens its trace, frames fill it, and the finished trace goes to the
 * host.
 */
#pragma once

#include "collapse/kernel/assemble/order.h"

#define MAX_PENDING 8

/* The lines of a report that a running kernel prints follow each other sooner than this. */
#define SETTLING_TIME NS_PER_SECOND

/*
 * The reports whose headers have come and whose frames have not. Mostly there is one, but CPUs
 * that print at the same time mix their lines.
 */
struct pending_reports {
    struct call_trace *traces[MAX_PENDING]; /* oldest first */
    size_t count;
    struct call_trace *fresh; /* the one that was added last, or NULL once it has left */
};

static inline struct location location_min(struct location a, struct location b)
{
    return location_compare(a, b) <= 0 ? a : b;
}

/* Empty when zeroed, but for its host. Owns the traces. */
struct log_stream {
    struct log_host *host;
    struct pending_reports pending;
    struct call_trace *open;        /* takes the frames */
    struct call_trace *interrupted; /* by another CPU's trace, after which it may go on */
    struct call_trace *unnamed;     /* has all its frames, and waits for its task line */
    enum line_role previous;
    uint64_t last_trace_line; /* the number of the last line that was part of a trace */
    struct order_check order;
    bool is_after_end; /* past "---[ end trace", where an Oops repeats its registers */
    bool is_in_repeat; /* the last trace is being printed a second time */
};

void log_stream_read(struct log_stream *stream, const struct log_match *match);

/* Takes over the other's pending reports. The stream must have none of its own. */
void log_stream_adopt(struct log_stream *stream, struct log_stream *other);

/* Finishes all its traces, and leaves the stream empty. */
void log_stream_flush(struct log_stream *stream);

/*
 * Finishes what is over, given that the stream has had no line for `quiet` ns. Returns where the
 * first trace begins that may still get a row, or END_OF_INPUT.
 */
struct location log_stream_settle(struct log_stream *stream, int64_t quiet);
