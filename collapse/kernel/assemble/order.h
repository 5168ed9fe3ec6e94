/*
 * Refuses a log that has its newest line first, as from `journalctl -r`. If it were read as it
 * stands, each task would get another's frames.
 */
#pragma once

#include "collapse/kernel/assemble/host.h"

/* The evidence from one stream so far. Empty when zeroed. */
struct order_check {
    uint64_t frame_count;
    bool title_follows_frames;
    name_id callee; /* this and the next are of the last "callee from function" */
    name_id function;
    unsigned reversed_calls; /* how many in a row stood below their caller's */
};

/*
 * Takes a stream's next line, whose forerunner had the role `previous`. Once the order is clear, it
 * sets the host's `is_in_order` or fails the sink.
 */
void order_check_read(struct order_check *check, struct log_host *host, enum line_role previous,
                      const struct log_match *match);
