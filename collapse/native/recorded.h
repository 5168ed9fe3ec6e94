/*
 * What a source of samples tells this folder: the machine that was recorded, what was mapped into
 * its memory, and the registers of a sampled thread. These are plain data, and need no libdw.
 */
#pragma once

#include "common/base/memo.h"

/* What perf calls the kernel proper. */
#define KERNEL_NAME "[kernel.kallsyms]"

typedef ARRAY(struct str) build_id_list;

/* Empty when zeroed. Any part may be unknown, or be filled in while records already arrive. */
struct recorded_system {
    struct str host; /* as `uname -n`, `-r` and `-m` print them; the source owns the texts */
    struct str release;
    struct str architecture;

    int64_t created_at;      /* when the recording's file was made, in ns since 1970 */
    int64_t written_at;      /* when it was last written */
    bool is_clock_monotonic; /* the records' times are CLOCK_MONOTONIC's, as a jitdump's are */
    bool is_live;            /* the records come as they happen, on this machine */
    bool has_late_samples;   /* a process's samples may come long after its exit */

    /* The build ids that the recording lists by path. */
    MEMO(build_id_list) listed_ids;
    struct str kernel_build_id;
    struct str kernel_path; /* KERNEL_NAME, or the vmlinux that perf record found */
    struct arena arena;
};

void recorded_system_deinit(struct recorded_system *system);

/* Sets the dates from the recording's file. A pipe has none. */
void recorded_system_set_dates(struct recorded_system *system, int fd);

/* Copies both texts. `is_in_kernel` is set for the kernel and for its modules. */
void recorded_system_list_id(struct recorded_system *system, struct str path, struct str build_id,
                             bool is_in_kernel);

/* A path has several ids if containers, or builds, had different files there. */
build_id_list recorded_system_ids(const struct recorded_system *system, struct str path);

/* A file's inode, laid out as in PERF_RECORD_MMAP2. Zeroed if it is not known. */
struct file_identity {
    uint32_t major;
    uint32_t minor;
    uint64_t inode;
    uint64_t generation;
};

enum mapping_kind {
    MAPPING_USER,
    MAPPING_KERNEL,  /* a loadable module, or KERNEL_NAME and a symbol that lies at `file_offset` */
    MAPPING_KSYMBOL, /* a BPF program or a trampoline, whose name is in `path` */
};

/* A range of memory that was mapped. The machine copies the texts. */
struct recorded_mapping {
    enum mapping_kind kind;
    uint32_t pid;
    uint32_t tid;
    uint64_t time; /* on the recording's clock; 0 if it was mapped before the recording began */
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    bool is_executable;
    bool is_removal;           /* the range is no longer mapped */
    struct str build_id;       /* with --buildid-mmap */
    struct file_identity file; /* without that flag */
    struct str path;
};

/* Takes a line of /proc/PID/maps apart. False if it maps no code. */
bool recorded_mapping_parse(struct str line, struct recorded_mapping *mapping);

/* A new thread or process. */
struct recorded_fork {
    uint32_t pid;
    uint32_t tid;
    uint32_t parent_pid;
    uint32_t parent_tid;
    bool is_made_up; /* the task was already running, and its own mappings follow */
};

/* What `--call-graph dwarf` copies from the sampled thread. perf_event_open(2) has the layout. */
struct user_state {
    uint64_t abi;           /* PERF_SAMPLE_REGS_ABI_NONE in a kernel thread */
    uint64_t register_mask; /* `registers` has a word for each bit */
    struct str registers;
    struct str stack; /* from the stack pointer up */
    bool is_stack_cut;
};
