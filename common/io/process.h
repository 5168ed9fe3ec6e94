/* Other processes: starting them, never through a shell, and what /proc tells of them. */
#pragma once

#include <sys/types.h>

#include "common/base/buffer.h"

/* These stand in for a descriptor: the child shares our stream, or gets /dev/null. */
enum {
    STREAM_INHERIT = -1,
    STREAM_NULL = -2,
};

/* The descriptors that become a child's standard streams. */
struct streams {
    int input;
    int output;
    int errors;
};

struct procfs_path {
    char text[64];
};

/* Processes with the same identity see the same files. It has no padding, and so can be a key. */
struct root_identity {
    uint64_t mount_namespace;
    uint64_t device;
    uint64_t inode;
};

struct process_status {
    uint32_t parent;
    uint32_t inner_pid; /* the pid in the process's own namespace, as in a container */
    uint32_t process;   /* the pid itself, unless that is of a further thread */
};

/* Sets `path` to the file that a shell would run for this name. False if there is none. */
bool program_find(const char *name, struct buffer *path);

/* Why a program cannot be run, given the errno of its exec. */
const char *program_explain_error(const char *name, int error);

/* Looks argv[0] up on PATH. Returns the child's pid, or -1 with errno set. */
pid_t process_start(const char *const *argv, struct streams streams);

/* Returns the child's exit status, or 128 plus the signal that ended it. */
int process_wait(pid_t pid);

/* From Linux 6.12, a thread that asks for short time slices gets a busy CPU sooner, and no more. */
void thread_ask_for_short_slices(uint64_t nanoseconds);

/* The value of kernel.NAME, or 0. `name` has a slash for each further dot. */
long sysctl_read(const char *name);

/* "/proc/PID/ENTRY" */
struct procfs_path procfs_path(uint32_t pid, const char *entry);

/* These return false if the process has ended, or if we may not look at it. */
bool procfs_append(const char *path, struct buffer *text);
bool procfs_identify_root(uint32_t pid, struct root_identity *root);
bool procfs_read_status(uint32_t pid, struct process_status *status);
