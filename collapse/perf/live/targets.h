/*
 * What /proc tells of the processes that were running before the recording began. The kernel
 * reports names and mappings only as they change, so their records are made up here.
 */
#pragma once

#include "collapse/perf/live/recording.h"

struct target_thread {
    uint32_t pid;
    uint32_t tid;
};

typedef ARRAY(struct target_thread) target_list;

/* Exits if -p names a process that does not exist, or if /proc would tell of other processes. */
void targets_check(const struct live_settings *settings);

/*
 * Replaces the list with the present threads of -p's processes and their descendants, or with those
 * of the whole system under -a. The threads of a process stand together.
 */
void targets_list(const struct live_settings *settings, target_list *threads);

/* Replaces the list with a process's threads, oldest first. */
void targets_list_threads(uint32_t pid, pid_list *tids);

/* Pushes the name of each thread, as one that was there at the start, and each process's code. */
void targets_describe(struct recording *recording, const target_list *threads);

/* Pushes a thread's name. `time` is 0 for a target that was there at the start. */
void targets_describe_thread(struct recording *recording, struct target_thread thread,
                             uint64_t time);

/* Pushes the executable mappings of a thread's process. False if /proc shows none. */
bool targets_describe_maps(struct recording *recording, struct target_thread thread);

/* Pushes the mappings of the kernel and its modules. */
void targets_describe_kernel(struct recording *recording);
