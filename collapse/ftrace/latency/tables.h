/* The tables of --stats and --slowest. The program owns and prints them; the stage fills them. */
#pragma once

#include "collapse/ftrace/event.h"

enum stats_order {
    STATS_BY_COUNT,
    STATS_BY_TIME,
    STATS_BY_SELF,
    STATS_BY_AVERAGE,
    STATS_BY_MAXIMUM,
    STATS_ORDERS,
};

/* Of one call or many, in ns. */
struct call_times {
    uint64_t calls;
    uint64_t self;
    uint64_t sum;   /* of the durations */
    uint64_t total; /* the same, but a call within a call of the same function adds nothing */
    uint64_t minimum;
    uint64_t maximum;
    struct trace_stamp maximum_at;
};

/* An outermost call. */
struct slow_call {
    uint64_t ns;
    name_id function;
    name_id task;
    uint32_t cpu;
    struct trace_stamp stamp;
    struct location at;
};

struct function_row {
    struct str function;
    struct call_times times;
    uint64_t key; /* what the table is being sorted by */
};

struct file_table {
    const char *file;
    ARRAY(struct function_row) rows;
};

/* Empty when zeroed. */
struct latency_tables {
    unsigned orders;        /* --stats: a bit for each order in which each file gets a table */
    uint64_t slowest_count; /* --slowest */

    ARRAY(struct call_times) times; /* of the current file, by function */
    ARRAY(struct file_table) files;
    ARRAY(struct slow_call) slowest;
};

/* A sum stops at UINT64_MAX, which no duration is, so that an overflow shows in the end. */
static inline uint64_t ns_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* The difference, or 0 if `b` is the larger. */
static inline uint64_t ns_less(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

void call_times_add(struct call_times *into, const struct call_times *from);

void tables_deinit(struct latency_tables *tables);

void tables_add_times(struct latency_tables *tables, name_id function,
                      const struct call_times *times);

/* Keeps the call if it may be among the slowest. */
void tables_add_call(struct latency_tables *tables, const struct slow_call *call);

/* Makes the times so far the table of the sink's current file. Fails the sink on an overflow. */
void tables_end_file(struct latency_tables *tables, struct sink *sink);

/* Adds the tables that were asked for. The sink is the one that the stage had. */
void tables_print(struct buffer *out, struct latency_tables *tables, const struct sink *sink);
