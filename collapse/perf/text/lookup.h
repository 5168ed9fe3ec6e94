/*
 * Names frames again from debug information, under --inline and --srcline. A caller's address is
 * the one to which the call returns. perf looks that up, and so names whatever follows the call.
 */
#pragma once

#include "collapse/perf/stage/events.h"
#include "collapse/perf/text/frame_line.h"
#include "common/input/line_cache.h"

struct debug_info {
    /*
     * Sets `answer` to what lies at the frame's address, or one byte back: for each level of
     * inlining, innermost first, a line with the function and one with "PATH:LINE". Or to nothing.
     */
    void (*resolve)(void *context, const struct frame_line *frame, bool steps_back,
                    struct sink *sink, struct buffer *answer);
    void *context;
};

/* The latest address of a chain. perf prints a line for each function that is inlined there. */
struct chain_place {
    uint64_t address;
    bool is_return_address;
    bool is_inlined; /* its latest line is */
    size_t lines;    /* 0 before the chain's first */
    size_t first;    /* of its names in the chain */
};

struct lookup {
    struct naming *naming;
    struct debug_info info;
    bool adds_context;

    struct chain_place place;
    struct buffer line; /* the place's latest */

    struct line_cache cache;
    struct buffer key;
    struct buffer answer;
    struct buffer name;
    name_list names;
};

void lookup_deinit(struct lookup *lookup);

static inline void lookup_start_sample(struct lookup *lookup)
{
    lookup->place.lines = 0;
}

/* Takes a frame's line once the sample has its names, from `first` on. It may replace them. */
void lookup_take_frame(struct lookup *lookup, struct str line, size_t first,
                       struct perf_sample *sample);

/* Takes that frame's source line. False if perf's stands, and is still to be added. */
bool lookup_take_source(struct lookup *lookup, struct str source, struct perf_sample *sample);
