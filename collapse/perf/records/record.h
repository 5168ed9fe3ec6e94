/*
 * The kernel's records as typed values. A source that has them as bytes, from a file or from a ring
 * buffer, decodes each with record_decode(); any other source fills them itself.
 * perf_event_open(2) describes the bytes.
 */
#pragma once

#include "collapse/perf/records/metadata.h"

/* A perf_event_header, and the bytes that follow it. */
struct raw_record {
    uint32_t type;
    uint16_t misc;
    struct str body;
};

enum record_kind {
    SAMPLE_RECORD,
    CHAIN_RECORD, /* the user frames of earlier samples */
    MAPPING_RECORD,
    COMM_RECORD,
    FORK_RECORD,
    EXIT_RECORD,
    SWITCH_RECORD,
    LOSS_RECORD,
};

/* The values of the counters that a sample has read, as with -e '{a,b}:S'. */
struct readings {
    struct str entries;
    size_t entry_size;
    size_t id_index; /* the word of an entry that has the id; the value is the first */
};

/* A branch is its source, its target and flags. */
#define BRANCH_WORDS 3

struct sample_record {
    uint32_t event; /* an index into the metadata's events */
    uint32_t cpu;   /* UINT32_MAX where it was not recorded */
    unsigned mode;  /* PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER and so on */
    bool has_chain;
    bool may_swap_ids; /* the record's pid may be the tid, and the other way round */
    uint64_t address;
    uint64_t period;
    struct readings readings;
    struct str chain; /* words: addresses, innermost first, and PERF_CONTEXT_ markers */
    uint64_t cookie;  /* of the CHAIN_RECORD that will bring the user frames, or 0 */
    struct str calls; /* of --call-graph lbr: branches, innermost first */
    struct str raw;   /* a tracepoint's fields */
    struct user_state user;
};

/* No code lies at these addresses. They stand for frames that could not be sampled. */
#define UNSAMPLED_KERNEL UINT64_C(0xffffffffffff0000)
#define UNSAMPLED_STACK (UNSAMPLED_KERNEL + 1)
#define UNSAMPLED_TIME (UNSAMPLED_KERNEL + 2)

#define UNSAMPLED_FRAME "[unsampled]"

static inline struct sample_record sample_without_stack(uint64_t period)
{
    return (struct sample_record){
        .cpu = UINT32_MAX, PERF_RECORD_MISC_USER, .address = UNSAMPLED_STACK, period};
}

static inline struct sample_record sample_of_unsampled_time(uint64_t period)
{
    struct sample_record sample = sample_without_stack(period);
    sample.address = UNSAMPLED_TIME;
    return sample;
}

static inline void sample_mark_in_kernel(struct sample_record *sample)
{
    sample->mode = PERF_RECORD_MISC_KERNEL;
    sample->address = UNSAMPLED_KERNEL;
    sample->has_chain = false;
}

struct chain_record {
    uint64_t cookie;
    struct str addresses; /* words, innermost first */
};

struct comm_record {
    struct str name;
    bool is_exec;
};

struct switch_record {
    bool is_out;
    bool is_preempted;
};

struct loss_record {
    uint64_t count;
    bool is_of_buffer; /* a buffer has just overflowed; otherwise this is one event's total */
};

/* Its slices point into the raw record. */
struct record {
    enum record_kind kind;
    uint64_t time; /* 0 where it was not recorded, and in what perf makes up at the start */
    uint32_t pid;  /* UINT32_MAX where the task was not recorded */
    uint32_t tid;
    uint32_t buffer; /* as record_find_buffer() gives it; only waits need it */
    union {
        struct sample_record sample;
        struct chain_record chain;
        struct recorded_mapping mapping;
        struct comm_record comm;
        struct recorded_fork fork;
        struct switch_record change;
        struct loss_record loss;
    };
};

/* Whether record_decode() knows where the fields lie in this event's samples. */
bool record_knows_fields(const struct perf_event_attr *event);

/* Whether record_decode() takes this type. The others have no bearing on stacks. */
bool record_type_matters(uint32_t type);

static inline bool record_type_is_switch(uint32_t type)
{
    return type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
}

/* The one word that sorting needs, without decoding the rest. 0 where there is none. */
uint64_t record_peek_time(const struct metadata *metadata, const struct raw_record *raw);

/*
 * A number that only records of the same buffer share: one more than the CPU or, where that was not
 * recorded, the id of the counter. 0 if the record has neither.
 */
uint32_t record_find_buffer(const struct metadata *metadata, const struct raw_record *raw);

/* False if the record is corrupt. Sets `buffer` to 0. */
bool record_decode(const struct metadata *metadata, const struct raw_record *raw,
                   struct record *record);

/* Whether the user chains were unwound as they were recorded: `collapse-live --keep`. */
static inline bool event_has_unwound_chains(const struct perf_event_attr *event)
{
    return event->sample_stack_user && !event->sample_regs_user &&
           !(event->sample_type & PERF_SAMPLE_STACK_USER);
}

/* Whether the CPU's branch records hold its user call stacks: `--call-graph lbr`. */
static inline bool event_has_call_branches(const struct perf_event_attr *event)
{
    return (event->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
           (event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}
