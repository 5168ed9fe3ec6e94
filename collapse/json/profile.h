/*
 * What V8's profiles and Chrome's traces hold. Their parts come in any order and refer to each
 * other by ids, so they are gathered first, and folded when the file has ended.
 *
 * - Nodes make up the call trees of V8, and the stackFrames of a trace.
 * - A track has one thread's samples, which name nodes, or its events, which nest by their times.
 */
#pragma once

#include "common/base/memo.h"
#include "common/input/sink.h"

/* A node's id counts only within a scope: the track whose events brought it, or else this one. */
#define FILE_SCOPE UINT32_MAX

/* No time is as far from 0, so that sums and differences of two cannot overflow. */
#define MAX_TIME (INT64_MAX / 2)

static inline int64_t within_limits(int64_t time)
{
    return time > MAX_TIME ? MAX_TIME : time < -MAX_TIME ? -MAX_TIME : time;
}

struct call_node {
    uint32_t scope;
    name_id id;
    name_id parent_id; /* or NO_NAME */
    uint32_t parent;   /* an index, or NO_NODE */
    name_id name;      /* NO_NAME for V8's "(root)", which is no frame */
    weight_t hits;
    weight_t bytes;
};

struct child_link {
    uint32_t parent;
    name_id child_id;
};

/* In place of an event's end, for the two halves of a pair, and for an unknown duration. */
#define BEGINS INT64_MAX
#define ENDS INT64_MIN
#define RUNS_ON (INT64_MIN + 1)

struct event {
    int64_t time; /* in ns */
    int64_t end;
    name_id name;   /* of a sample, its node's id; NO_NAME for an end that gives none */
    uint32_t order; /* in the file */
};

typedef ARRAY(struct event) event_list;

struct track {
    event_list samples;
    event_list events;
    int64_t start;     /* from which the samples' times count */
    bool has_nodes;    /* it is a scope */
    struct str thread; /* the key of the track that has its name, if that is another */
    struct str name;   /* the sink's text */
};

struct json_profile {
    struct sink *sink;
    bool shows_threads;
    struct names ids;
    ARRAY(struct call_node) nodes;
    ARRAY(struct child_link) links;
    MEMO(struct track) tracks; /* by "PID/TID", or for V8's chunks "PID/#ID" */
    struct interval covered;   /* by all that was folded */
};

/* The stack on which a track's frames stand. */
stack_id track_root(struct json_profile *profile, const struct track *track);

/* Sorts by time. Of two that start together, the longer comes first if `nests`. */
void events_sort(event_list *events, bool nests);

/* Adds `length` ns to a stack. */
void json_add_time(struct json_profile *profile, stack_id stack, int64_t start, int64_t length,
                   enum timing timing);

/* In samples.c: folds the tracks' samples or, if there are none, the nodes' own counts. */
void json_fold_samples(struct json_profile *profile);

/* In events.c. */
void json_fold_events(struct json_profile *profile);

void json_profile_deinit(struct json_profile *profile);
