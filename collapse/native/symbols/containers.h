/* The roots of recorded processes that see other files than we do, by /proc or --process-root. */
#pragma once

#include "collapse/native/symbols/search.h"
#include "common/base/names.h"

struct container {
    struct str folder;    /* "/proc/23861/root" */
    struct str host_path; /* "/srv/jail" after a chroot: how /proc/PID/maps starts its paths */
};

typedef ARRAY(struct container) container_list;

/* Empty when zeroed. */
struct containers {
    struct names pids;
    size_t pids_examined;
    size_t options_examined;
    struct names identities;
    container_list list;
    struct arena arena;
};

void containers_deinit(struct containers *containers);

/* Any process of a container leads to its files, also to those of processes that have ended. */
void containers_add(struct containers *containers, uint32_t pid);

/* Each root once, and not our own. Under --symfs, only those of --process-root. */
const container_list *containers_list(struct containers *containers,
                                      const struct symbol_search *search);

/*
 * Sets `folder` to a process's root, and returns the pid that it knows itself by. Returns 0 if it
 * has ended, which includes that the one that has its pid now has nothing mapped at `address`.
 */
uint32_t containers_find_process(const struct symbol_search *search, uint32_t pid, uint64_t address,
                                 struct buffer *folder);
