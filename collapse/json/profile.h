/*
 * What V8's profiles and Chrome's traces hold. Their parts come in any order and refer to each
 * other by ids, so they are gathered first, and folded when the file has ended.
 *
 * - Nodes make up the call trees of V8 and speedscope, and the stackFrames of a trace.
 * - A track has one thread's samples, which name nodes, or its events, which nest by their times.
 */
#pragma once

#include "common/base/memo.h"
#include "common/input/sink.h"

/*
 * The profiles within a trace each number their nodes from 1, so an id has a scope: the index of
 * that profile's track. All other nodes have this scope.
 */
#define FILE_SCOPE UINT32_MAX

/* Times are clamped to this, so that the sum or the difference of two cannot overflow. */
#define MAX_TIME (INT64_MAX / 2)

static inline int64_t within_limits(int64_t time)
{
    if (time > MAX_TIME)
        return MAX_TIME;
    return time < -MAX_TIME ? -MAX_TIME : time;
}

/* The result of node_stack(), which holds for one root. */
struct known_stack {
    stack_id root;
    stack_id stack;
    bool is_valid;
};

struct call_node {
    uint32_t scope;
    name_id id;
    name_id parent_id; /* or NO_NAME */
    uint32_t parent;   /* an index, or NO_NODE */
    name_id name;      /* NO_NAME for V8's "(root)", which is no frame */
    struct known_stack known;
    weight_t hits;
    weight_t bytes;
};

struct child_link {
    uint32_t parent;
    name_id child_id;
};

/* What `end` holds for a begin event, for an end event, and for a span whose end is unknown. */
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

struct json_track {
    event_list samples;
    event_list events;
    int64_t start;     /* from which the samples' times count */
    bool has_nodes;    /* of its own, whose scope is this track */
    struct str thread; /* for V8's chunks, the key of the sampled thread's track */
    struct str name;   /* the thread's; the sink owns it */
};

struct json_profile {
    struct sink *sink;
    bool shows_threads;
    struct names ids;
    ARRAY(struct call_node) nodes;
    ARRAY(struct child_link) links;
    node_list path;                 /* scratch for node_stack() */
    MEMO(struct json_track) tracks; /* by "PID/TID", or for V8's chunks "PID/#ID" */
    uint64_t asynchronous_events;
    struct interval covered; /* by all that was folded */
};

/* A node's stack on `root`. Where callers are missing, it stands on an unknown frame. */
stack_id node_stack(struct json_profile *profile, stack_id root, uint32_t index);

/* Samples and events cover the same time, so only one of the two is folded. */
void json_profile_fold(struct json_profile *profile, bool prefers_events);

void json_profile_deinit(struct json_profile *profile);
