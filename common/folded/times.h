/*
 * The last frame of a timed line: "@12.5=1000,+0.001,+0.002=500,+0.1~70000".
 *
 * Each item is a time in seconds, counted from the one before, then "=" and the weight that fell
 * at that instant, or "~" and the ns of a span that starts there. An item with neither is like
 * the one before it.
 */
#pragma once

#include "common/profile/tree.h"

/* A longer list goes on in another line, so that no line comes near the limit. */
#define MAX_TIMES_TEXT ((size_t)1 << 20)

bool times_has_form(struct str frame);

/* True also for a damaged list, which is no function's name either. */
static inline bool is_times_frame(struct str frame)
{
    return str_first(frame) == '@' && times_has_form(frame);
}

/* Adds the frame's moments. Adds none, and is false, unless they are sound and sum to `weight`. */
bool times_parse(struct str frame, node_id node, weight_t weight, moment_list *moments);

/* Sorted moments that are yet to be printed. */
struct moment_range {
    const struct moment *next;
    const struct moment *end;
};

/* Adds a frame with as many of the moments as fit, takes them off, and returns their weight. */
weight_t times_print(struct buffer *out, struct moment_range *moments);
