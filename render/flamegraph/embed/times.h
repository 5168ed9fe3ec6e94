/*
 * The element profile-times, which viewer/model/moments.js reads. It is a list of series, in the
 * order of their frames. A series holds either the instants or the spans of one frame:
 *
 *   its frame's index, less that of the series before;
 *   twice the number of its moments, plus 1 if they are spans;
 *   the weight that all of them have, or 0 if their weights differ;
 *   for each moment, the ticks since the one before, and its weight if the weights differ.
 *
 * If the times would take too much room, the tick is made longer, and each moment that lies within
 * one tick moves to the start of that tick. A span that crosses into the next tick keeps its exact
 * time, so the weight of any range of whole ticks stays exact.
 */
#pragma once

#include "render/flamegraph/embed/frames.h"

struct embedded_times {
    int64_t start;
    int64_t duration;
    int64_t tick;      /* of instants, in ns */
    int64_t span_tick; /* of spans: the longest tick that rounds no time */
    size_t count;      /* of moments */
    struct buffer text;
    struct buffer note; /* a sentence that says so, if `tick` is longer than `span_tick` */
};

/* The greatest common divisor of the moments' weights. With spans it is 1, as a range cuts them. */
weight_t embedded_times_divisor(const struct tree *tree);

void embedded_times_init(struct embedded_times *times, const struct graph *graph,
                         const struct cut *cut, weight_t divisor, struct notes *notes);
void embedded_times_deinit(struct embedded_times *times);
