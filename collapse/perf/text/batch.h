/*
 * What a parser has read in one block of text. Blocks are parsed on several threads at once, but
 * the stage must see them in order. So a parser only lists its records, with their frames as names
 * of its own sink, and hands the batch to the stage when its turn has come.
 */
#pragma once

#include "collapse/perf/stage/stage.h"

enum parsed_kind {
    PARSED_SAMPLE,
    PARSED_CHAIN, /* a deferred one; only the sample's tid, cookie and leaf are set */
    PARSED_TASK_EVENT,
};

/* A record on its way to the stage. Its stacks are not set, and its `event` indexes the batch's. */
struct parsed_record {
    enum parsed_kind kind;
    name_id task;  /* or NO_NAME */
    name_id other; /* the task that comes in or is created, or NO_NAME */
    uint32_t cpu;  /* of a task event, or NO_CPU */
    uint32_t frame_count;
    bool is_cut;             /* by --skip-after */
    bool tells_of_lifetimes; /* it shows that the text was printed with --show-task-events */
    union {
        struct perf_sample sample;
        struct task_event event;
    };
};

struct parsed_event {
    bool is_tracepoint;
    enum task_event_kind sched_kind; /* TASK_OTHER unless it is one of the scheduler's */
    bool is_in_stage;
    event_id id; /* in the stage */
};

/* Empty with only the parser's sink set. */
struct text_batch {
    struct sink *sink;
    ARRAY(struct parsed_record) records;
    name_list frames; /* those of each record in turn, innermost first */

    /* These last from block to block. */
    MEMO(struct parsed_event) events;
    name_list stage_names; /* the stage's id for each name of the sink */
};

void text_batch_deinit(struct text_batch *batch);

/* The index of the event with this name. */
event_id text_batch_event(struct text_batch *batch, struct str name);

/* Appends a record that has no frames. The caller fills it before anything else is added. */
struct parsed_record *text_batch_extend(struct text_batch *batch);

void text_batch_add(struct text_batch *batch, const struct parsed_record *record,
                    const name_list *frames);

/* Pushes the records into the stage, and empties the batch. */
void text_batch_hand_over(struct text_batch *batch, struct perf_stage *stage);
