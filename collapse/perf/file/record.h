/* The kernel's records, decoded. perf_event_open(2) describes their layout. */
#pragma once

#include "collapse/perf/file/metadata.h"
#include "collapse/perf/file/stream.h"

/* The values of the counters that a sample read. */
struct readings {
    struct str entries;
    size_t entry_size;
    size_t id_index; /* the word of an entry that has the id; the value is the first */
};

struct sample_record {
    uint32_t event;
    uint64_t address;
    uint64_t period;
    struct readings readings;
    bool has_chain;
    struct str chain;       /* words: addresses, innermost first, and PERF_CONTEXT_ markers */
    struct str later_chain; /* the user addresses that a deferred chain brought */
    struct str calls;       /* of --call-graph lbr: BRANCH_WORDS each, innermost first */
    struct str raw;         /* a tracepoint's fields */
    bool may_swap_ids;      /* the record's pid may be the tid, and the other way round */
    struct user_state user;
};

/* A branch is its source, its target and flags. */
#define BRANCH_WORDS 3

struct deferred_record {
    uint64_t cookie;
    struct str chain;
};

/* Also for the code that the kernel generates, of which `path` is then the function's name. */
struct mapping_record {
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    bool is_executable;
    bool is_removal;
    struct str build_id;       /* with --buildid-mmap */
    struct file_identity file; /* without */
    struct str path;
};

struct fork_record {
    uint32_t parent_pid;
    uint32_t parent_tid;
};

/* Its slices point into the raw record. */
struct record {
    uint32_t type;
    uint16_t misc;
    uint64_t time; /* 0 where it was not recorded */
    uint32_t pid;
    uint32_t tid;
    union {
        struct sample_record sample;
        struct mapping_record mapping; /* MMAP, MMAP2, KSYMBOL */
        struct fork_record fork;       /* FORK, EXIT */
        struct deferred_record deferred;
        struct str comm;
        uint64_t lost; /* LOST, LOST_SAMPLES */
    };
};

/* Whether record_decode() knows where the fields lie in this event's samples. */
bool record_knows_fields(const struct perf_event_attr *event);

/* Whether record_decode() knows the type. The others have no bearing on stacks. */
bool record_matters(uint32_t type);

/* The time alone, which is all that sorting needs. 0 where there is none. */
uint64_t record_time(const struct metadata *metadata, const struct raw_record *raw);

/* False if the record is corrupt. */
bool record_decode(const struct metadata *metadata, const struct raw_record *raw,
                   struct record *record);

static inline bool record_is_switch(uint32_t type)
{
    return type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
}

/* Whether the CPU's branch records hold its user call stacks: `--call-graph lbr`. */
static inline bool event_has_call_branches(const struct perf_event_attr *event)
{
    return (event->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
           (event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/* PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER and so on. */
static inline unsigned record_mode(const struct record *record)
{
    return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline bool record_maps_kernel(const struct record *record)
{
    bool is_mapping = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
    return record->type == PERF_RECORD_KSYMBOL ||
           (is_mapping && record_mode(record) == PERF_RECORD_MISC_KERNEL);
}
