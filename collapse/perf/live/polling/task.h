/* What /proc tells of one thread without stopping it. Each reader fails once the thread is gone. */
#pragma once

#include "collapse/perf/live/settings.h"
#include "collapse/perf/records/record.h"

/* From schedstat. If these have not changed, the thread has not been on a CPU. */
struct task_counters {
    uint64_t ran;    /* ns on a CPU; of a running thread, up to the kernel's last tick */
    uint64_t queued; /* ns for which it was ready, and waited for a CPU */
    uint64_t turns;  /* how often it has come onto a CPU */
};

struct task_stat {
    char name[16];
    char state; /* R, S, D, T, Z and so on */
    bool has_not_execed;
    uint64_t kernel_time; /* in ns, but it grows in steps of 10 ms */
    uint64_t threads;     /* of its process */
    uint64_t stack_start; /* changes with each exec; 0 if we may not know it */
};

/* The most that any machine has: arm64's 31, with the stack pointer and the program counter. */
#define SNAPSHOT_REGISTERS 33

/* A thread's registers and the top of its stack. Empty when zeroed. */
struct thread_snapshot {
    uint64_t mask; /* `registers` has one for each bit, by the numbers of asm/perf_regs.h */
    uint64_t registers[SNAPSHOT_REGISTERS];
    uint64_t pc;
    struct buffer stack;
    bool is_cut;
    int64_t time; /* at which a waiting thread was certainly in that wait */
};

bool task_read_counters(uint32_t tid, struct task_counters *counters);
bool task_read_stat(uint32_t tid, struct task_stat *stat);

/* The ns on a CPU of all threads that a process has had, and of the children it has reaped. */
uint64_t task_read_process_time(uint32_t pid, bool with_children);

/* The text of /proc/TID/task/TID/ENTRY, or nothing. It is valid while the buffer is unchanged. */
struct str task_read(uint32_t tid, const char *entry, struct buffer *text);

/* The number after "\nKEY:" in the text of status or fdinfo, or 0. */
uint64_t task_field(struct buffer *text, const char *key, int base);

/* Returns how many bytes could be read. */
size_t task_read_memory(uint32_t tid, uint64_t address, void *into, size_t size);

/* How many bytes of a stack are copied at most. */
size_t snapshot_limit(const struct live_settings *settings);

void snapshot_copy_stack(struct thread_snapshot *snapshot, uint32_t tid, uint64_t sp, size_t limit);

/*
 * Of a thread that is off the CPU, /proc gives the stack pointer and the program counter. False if
 * the thread runs, or has run meanwhile. errno is then EPERM or EACCES if we may not look at it.
 */
bool snapshot_of_waiting(struct thread_snapshot *snapshot, uint32_t tid, size_t limit);

/* It points into the snapshot. */
struct user_state snapshot_user_state(const struct thread_snapshot *snapshot);

/* The attributes of a software event whose samples are snapshots. */
struct perf_event_attr polled_event(uint64_t config, uint64_t period);
