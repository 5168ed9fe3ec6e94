/*
 * trace.dat as a source of events:
 *
 *     layout.c    finds the pages of each ring buffer
 *     rings.c     unpacks them, and merges their records by time
 *     decoder.c   makes events of the records, with the descriptions that libtracecmd has read
 *     reader.c    runs those three in a child process, and pushes the events into the stage
 *
 * In a build without the libraries, absent.c stands in for them all.
 */
#pragma once

#include "collapse/ftrace/event.h"
#include "common/io/source.h"

/* How many events of these kinds a file has, which tells which stage it is meant for. */
struct dat_census {
    uint64_t calls;
    uint64_t stacks;
    uint64_t all;
};

/* Pushes up to `limit` events and a TRACE_END. Reports on the source what is wrong with it. */
struct dat_census dat_read(struct trace_stage *stage, struct source *source, uint64_t limit);
