/* The roots of recorded processes that see other files than we do, by /proc or --process-root. */
#pragma once

#include "collapse/native/symbols/search.h"
#include "common/base/memo.h"

struct container {
    struct str folder;    /* "/proc/23861/root" */
    struct str host_path; /* "/srv/jail" after a chroot: how /proc/PID/maps starts its paths */
};

typedef ARRAY(struct container) container_list;

/* What the recording tells of a process, beside its maps. */
struct recorded_process {
    uint32_t pid;
    uint64_t first_mapped_at; /* on the recording's clock; 0 if it ran before the recording began */
    const struct runtime *runtime;        /* NULL if it has mapped none that is known */
    const struct recorded_file *jit_dump; /* NULL if it has mapped none */
};

/* Empty when zeroed. */
struct containers {
    MEMO(struct recorded_process) processes; /* by pid */
    size_t pids_examined;
    size_t options_examined;
    struct names identities;
    container_list list;
    struct arena arena;
};

void containers_deinit(struct containers *containers);

/* Finds or adds a process. Any process of a container leads to the files of all the others. */
struct recorded_process *containers_add(struct containers *containers, uint32_t pid, uint64_t time);

/* Each root once, and not our own. Under --symfs, only those of --process-root. */
const container_list *containers_list(struct containers *containers,
                                      const struct symbol_search *search);

/* A recorded process that is still there. */
struct live_process {
    uint32_t inner_pid; /* the pid that it knows itself by */
    uint32_t user;
    uint64_t started_at; /* in nanoseconds since the boot */
};

/* False if the process has ended, or the one with its pid has nothing mapped at `address`. */
bool containers_find_process(uint32_t pid, uint64_t address, struct live_process *process);
