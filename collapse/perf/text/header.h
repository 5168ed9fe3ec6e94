/*
 * A sample's first line. Every column is optional, since `perf script -F` picks them:
 *
 *     db flush  2201/2209 [001] U  4100.070707:    1000 cpu-clock:  PAYLOAD
 */
#pragma once

#include "collapse/perf/stage/naming.h"

struct header {
    struct perf_task task;
    struct str time; /* without its colon */
    struct str period;
    struct str event; /* without its colon */
    struct str payload;
};

/*
 * Reads any line as a header, as well as it can. Returns whether it is surely one: "shop" is a
 * header of `-F comm,ip`, but only a call chain below it can show that.
 */
bool header_parse(struct str line, struct header *header);

/* The same for a header of which the task and the time, a slice of the line, are known. */
void header_parse_rest(struct str line, const struct perf_task *task, struct str time,
                       struct header *header);

/* The frame that a sample with no call chain has in its payload, or an empty slice. */
struct str header_payload_frame(struct str payload);

/* Cuts off the branch target, registers and instruction bytes that end a sample's last line. */
struct str without_later_fields(struct str text);

/* "PERF_RECORD_COMM exec: shop:2201/2201", which the --show-*-events flags print. */
bool is_side_band(struct str text);

/* Reads the cookie of "DEFERRED CALLCHAIN [cookie: 200000003]". */
bool header_payload_cookie(struct str payload, uint64_t *cookie);

/* Whether the line's first word is an address in the 16-wide column that perf gives those. */
bool starts_with_address_column(struct str line);
