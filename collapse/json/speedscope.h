/*
 * speedscope's own format. A profile is either samples, each a list of frames, with a list of
 * weights, or events that open and close a frame at a time. Both become a list of stacks and a list
 * of weights. A stack is its innermost node in a call tree, or NO_NODE if it is empty.
 *
 * The file gives frames as indexes into a table, which may come last. So until speedscope_fold(), a
 * node has that index in place of its name.
 */
#pragma once

#include "collapse/json/profile.h"

struct speedscope_profile {
    name_id name;
    const struct unit *unit; /* NULL for "none" */
    bool is_evented;
    weight_t start;
    weight_t end;
    node_list stacks;
    weight_list weights;
};

struct speedscope {
    struct json_profile *tree;
    name_list frames;
    MEMO(uint32_t) calls; /* the nodes, by their parent and their frame */
    ARRAY(struct speedscope_profile) profiles;
    uint32_t stack; /* of the sample that is being read, or after the last event */
    weight_t now;   /* the time of the last event */
};

/* Adds a frame to the inner end of `stack`. */
void speedscope_push(struct speedscope *file, uint32_t frame);

/* Takes an event of the last profile. */
void speedscope_add_event(struct speedscope *file, bool opens, uint32_t frame, weight_t time);
void speedscope_end_profile(struct speedscope *file);

void speedscope_fold(const struct speedscope *file);
void speedscope_deinit(struct speedscope *file);
