/*
 * A script may print several maps, and each many times. One map is folded: the one that --map
 * names, or the first that has a stack. That is known only at the end, so until then each map's
 * stacks lie under a root frame of their own.
 */
#pragma once

#include "collapse/bpftrace/settings.h"
#include "common/input/sink.h"

/* Stands for the output of the tracers that have no maps. */
#define NO_MAP "-"

typedef ARRAY(struct sample) sample_list;

struct tracer_map {
    name_id name;
    stack_id root;
    struct tally entries;
    struct tally odd_values;
    bool has_stacks;

    /* Its last two prints in the current file, to see whether the script clears it. */
    sample_list current;
    sample_list previous;
    uint64_t prints;
    uint64_t shrunk_prints; /* in which some stack weighs less than in the print before */
    uint64_t grown_prints;

    bool seems_uncleared;
    uint64_t superseded_prints;
};

struct map_set {
    const struct bpftrace_settings *settings;
    struct sink *sink;
    struct names names;
    ARRAY(struct tracer_map) items; /* by the ids of `names` */

    /* By stack: its weights in two prints while those are compared, and otherwise 0. */
    ARRAY(struct { weight_t weights[2]; }) pairs;
};

void map_set_deinit(struct map_set *maps);

/* Finds or adds a map. It is valid until the next call. */
struct tracer_map *map_set_get(struct map_set *maps, struct str name);

/* Ends the print whose samples are in `current`, if there are any. */
void map_set_end_print(struct map_set *maps, struct tracer_map *map);

/* Call before adding an entry. Values rise within a print, so a lower one starts a new print. */
static inline void map_set_see_value(struct map_set *maps, struct tracer_map *map, weight_t value)
{
    if (map->current.count && value < array_last(&map->current).weight)
        map_set_end_print(maps, map);
}

/* Drops the samples in `current`, for memleak, whose next report has the totals so far. */
void map_supersede_print(struct tracer_map *map);

void map_set_end_file(struct map_set *maps);

/* Keeps the chosen map, and reports the others. */
void map_set_finish(struct map_set *maps);
