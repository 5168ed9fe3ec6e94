/*
 * A sample's first line. Every column is optional, since `perf script -F` picks them:
 *
 *     db flush  2201/2209 [001] U  4100.070707:    1000 cpu-clock:  PAYLOAD
 */
#pragma once

#include "collapse/perf/stage/sample.h"

/* The columns before the time. */
struct header_task {
    struct perf_task ids;
    uint32_t tid;  /* or NO_TID */
    uint32_t cpu;  /* or NO_CPU */
    name_id label; /* as naming_task() gives it, once the header has been named */
};

struct sample_header {
    struct header_task task;
    struct str time; /* without its colon */
    struct str period;
    struct str event; /* without its colon */
    struct str payload;
};

/*
 * Reads any line as a header, as well as it can. Returns whether it is surely one: "shop" is a
 * header of `-F comm,ip`, but only a call chain below it can show that.
 */
bool header_parse(struct str line, struct sample_header *header);

/* The columns before the time repeat, and to take them apart is the slowest step of a header. */
typedef MEMO(struct header_task) known_tasks;

/* Gives a parsed header its label, and remembers its columns if a time follows them. */
void header_name_task(known_tasks *known, struct naming *naming, struct str line,
                      struct sample_header *header);

/* Parses and names a header that starts with columns that are known. False for any other line. */
bool header_parse_known(known_tasks *known, struct str line, struct sample_header *header);

/* NO_TID for anything but a number. */
uint32_t task_id_parse(struct str digits);

/* The frame that a sample with no call chain has in its payload, or an empty slice. */
struct str header_payload_frame(struct str payload);

/* Reads the cookie of "DEFERRED CALLCHAIN [cookie: 200000003]". */
bool header_payload_cookie(struct str payload, uint64_t *cookie);

/* Cuts off the branch target, registers and instruction bytes that end a sample's last line. */
struct str without_later_fields(struct str text);

/* Whether the line's first word is an address in the 16-wide column that perf gives addresses. */
bool starts_with_address_column(struct str line);

/* How the lines of the --show-*-events flags begin: "PERF_RECORD_COMM exec: shop:2201/2201". */
#define SIDE_BAND_PREFIX STR("PERF_RECORD_")
