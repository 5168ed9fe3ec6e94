/*
 * speedscope's own format. A profile is either samples, each a list of frames, with a list of
 * weights, or events that open and close a frame at a time. Both become a list of stacks and a list
 * of weights. Frames are numbers in a table, which may come last.
 */
#pragma once

#include "common/base/memo.h"
#include "common/input/sink.h"

/* A stack is 0 if it is empty, and otherwise 1 more than the index of its last call. */
struct speedscope_call {
    uint32_t callers;
    uint32_t frame;
};

struct speedscope_profile {
    name_id name;
    const struct unit *unit; /* NULL for "none" */
    bool is_evented;
    weight_t start;
    weight_t end;
    ARRAY(uint32_t) stacks;
    weight_list weights;
};

/* Empty when zeroed. */
struct speedscope {
    name_list frames;
    MEMO(struct speedscope_call) calls; /* by themselves */
    ARRAY(struct speedscope_profile) profiles;
    uint32_t stack; /* of the sample that is being read, or after the last event */
    weight_t now;   /* the time of the last event */
};

/* Adds a frame to the inner end of `stack`. */
void speedscope_push(struct speedscope *file, uint32_t frame);

/* Takes an event of the last profile. */
void speedscope_add_event(struct speedscope *file, struct sink *sink, bool opens, uint32_t frame,
                          weight_t time);
void speedscope_end_profile(struct speedscope *file, struct sink *sink);

void speedscope_fold(const struct speedscope *file, struct sink *sink, bool shows_threads);
void speedscope_deinit(struct speedscope *file);
