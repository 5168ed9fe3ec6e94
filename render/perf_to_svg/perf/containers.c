#include "render/perf_to_svg/perf/containers.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/future.h"
#include "common/base/names.h"
#include "common/io/process.h"
#include "common/io/source.h"

/* Each root holds two descriptors open, and 1,024 is a common limit. */
#define MAX_ROOTS 400

/* The pause between two looks at /proc grows with their cost, to stay out of the profile. */
#define MIN_PAUSE_MS 20
#define PAUSE_PER_CPU_TIME 100

struct held_root {
    int mount_namespace;
    int folder;
};

struct seen_process {
    uint32_t pid;
    uint32_t inner_pid;
    bool is_recorded;
    name_id root; /* NO_NAME unless it is in a container */
};

struct held_containers {
    bool records_all;
    struct root_identity own_root;
    struct names pids;
    ARRAY(struct seen_process) processes;
    struct names identities;
    ARRAY(struct held_root) roots;

    struct future watcher;
    int stop; /* an eventfd */
};

static struct seen_process *find_process(struct held_containers *held, uint32_t pid)
{
    name_id id = names_find(&held->pids, KEY_OF(pid));
    return id == NO_NAME ? NULL : &held->processes.items[id];
}

static void add_process(struct held_containers *held, uint32_t pid, bool is_named)
{
    struct process_status status;
    if (find_process(held, pid) || !procfs_read_status(pid, &status))
        return;
    const struct seen_process *parent = find_process(held, status.parent);
    bool is_recorded = is_named || held->records_all || (parent && parent->is_recorded);
    names_intern(&held->pids, KEY_OF(pid));
    array_push(&held->processes, {pid, status.inner_pid, is_recorded, NO_NAME});
}

/* NO_NAME if the process has ended meanwhile. */
static name_id open_root(struct held_containers *held, uint32_t pid, struct root_identity identity)
{
    struct held_root root = {open(procfs_path(pid, "ns/mnt").text, O_RDONLY | O_CLOEXEC),
                             open(procfs_path(pid, "root").text, O_PATH | O_CLOEXEC)};
    if (root.mount_namespace < 0 || root.folder < 0) {
        close(root.mount_namespace);
        close(root.folder);
        return NO_NAME;
    }
    array_push(&held->roots, root);
    return names_intern(&held->identities, KEY_OF(identity));
}

/* This is repeated at every look, since a process changes its root while a container is set up. */
static void hold_root(struct held_containers *held, struct seen_process *process)
{
    struct root_identity identity;
    if (!procfs_identify_root(process->pid, &identity) ||
        (str_equal(KEY_OF(identity), KEY_OF(held->own_root)) && process->inner_pid == process->pid))
        return;
    name_id root = names_find(&held->identities, KEY_OF(identity));
    if (root == NO_NAME && held->roots.count < MAX_ROOTS)
        root = open_root(held, process->pid, identity);
    if (root != NO_NAME)
        process->root = root;
}

/* /proc lists by rising pid, so parents come first. */
static void look_at_processes(struct held_containers *held)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint64_t pid;
        if (!str_to_u64(str_from(entry->d_name), &pid))
            continue;
        add_process(held, (uint32_t)pid, false);
        struct seen_process *process = find_process(held, (uint32_t)pid);
        if (process && process->is_recorded)
            hold_root(held, process);
    }
    closedir(folder);
}

static void watch(void *context)
{
    struct held_containers *held = context;
    for (int pause = MIN_PAUSE_MS; poll(&(struct pollfd){held->stop, POLLIN}, 1, pause) == 0;) {
        int64_t start = nanoseconds_now(CLOCK_THREAD_CPUTIME_ID);
        look_at_processes(held);
        int64_t cost = nanoseconds_now(CLOCK_THREAD_CPUTIME_ID) - start;
        pause = MIN_PAUSE_MS + (int)(cost * PAUSE_PER_CPU_TIME / 1000000);
    }
}

/* The thread blocks all signals, so that those that stop perf reach the main thread. */
static void start_thread(struct held_containers *held)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    held->stop = eventfd(0, EFD_CLOEXEC);
    if (held->stop < 0 || !future_try_start(&held->watcher, watch, held))
        fail(STATUS_FAILED, "cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

struct held_containers *containers_watch(const struct record_settings *record)
{
    struct held_containers *held = memory_new(1, sizeof *held);
    held->records_all = record->all_cpus;
    procfs_identify_root((uint32_t)getpid(), &held->own_root);
    add_process(held, (uint32_t)getpid(), true);
    array_for_each(pid, &record->pids.ids)
        add_process(held, *pid, true);
    look_at_processes(held);
    start_thread(held);
    return held;
}

void containers_stop_watching(struct held_containers *held)
{
    eventfd_write(held->stop, 1);
    future_wait(&held->watcher);
    close(held->stop);
}

static bool has_jit_map(int root, uint32_t inner_pid)
{
    struct buffer path = {0};
    buffer_printf(&path, "tmp/perf-%" PRIu32 ".map", inner_pid);
    bool exists = faccessat(root, buffer_cstr(&path), F_OK, 0) == 0;
    buffer_deinit(&path);
    return exists;
}

/* One flag for each root lets binaries be found. A process with a JIT map needs its own too. */
void containers_add_flags(const struct held_containers *held, struct launch *collapser)
{
    bool *is_named = memory_new(held->roots.count + 1, sizeof *is_named);
    array_for_each(process, &held->processes) {
        if (process->root == NO_NAME)
            continue;
        int root = held->roots.items[process->root].folder;
        if (!is_named[process->root] || has_jit_map(root, process->inner_pid))
            launch_add(collapser, "--process-root=%" PRIu32 ":%" PRIu32 ":/proc/%d/fd/%d",
                       process->pid, process->inner_pid, (int)getpid(), root);
        is_named[process->root] = true;
    }
    free(is_named);
}

void containers_release(struct held_containers *held)
{
    array_for_each(root, &held->roots) {
        close(root->mount_namespace);
        close(root->folder);
    }
    array_deinit(&held->roots);
    names_deinit(&held->identities);
    array_deinit(&held->processes);
    names_deinit(&held->pids);
    free(held);
}
