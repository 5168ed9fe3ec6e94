#include "collapse/perf/live/targets.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "collapse/perf/live/events.h"
#include "common/io/process.h"

/* /proc/kallsyms is slow to read whole, and only per-CPU variables come before _text. */
#define MAX_SYMBOLS_BEFORE_TEXT 4096

/* Replaces the list with the numbers among a folder's entries. */
static void list_ids(const char *path, pid_list *ids)
{
    ids->count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint64_t id;
        if (str_to_u64(str_from(entry->d_name), &id))
            array_push(ids, (uint32_t)id);
    }
    closedir(folder);
}

void targets_list_threads(uint32_t pid, pid_list *tids)
{
    list_ids(procfs_path(pid, "task").text, tids);
}

static bool is_procfs_foreign(void)
{
    char self[sizeof "4294967295"] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) != getpid();
}

void targets_check(const struct live_settings *settings)
{
    if (is_procfs_foreign() && (!live_records_command(settings) || !may_sample_kernel()))
        fail(STATUS_FAILED, "/proc shows the processes of another pid namespace; mount our own, as "
                            "unshare --mount-proc does");
    array_for_each(pid, &settings->pids) {
        struct process_status status;
        if (!procfs_read_status(*pid, &status))
            fail(STATUS_FAILED, "no process has the pid %" PRIu32, *pid);
        if (status.process != *pid)
            fail(STATUS_MISUSE, "%" PRIu32 " is a thread; give its process, -p %" PRIu32, *pid,
                 status.process);
    }
}

/* We may be a descendant ourselves, as with the pid of our shell, and are left out. */
static void add_descendants(pid_list *family)
{
    pid_list all = {0};
    pid_list parents = {0};
    list_ids("/proc", &all);
    array_for_each(pid, &all) {
        struct process_status status;
        procfs_read_status(*pid, &status);
        bool is_left_out = *pid == (uint32_t)getpid() || pid_list_has(family, *pid);
        array_push(&parents, is_left_out ? 0 : status.parent);
    }
    for (size_t member = 0; member < family->count; member++) {
        for (size_t i = 0; i < parents.count; i++) {
            if (parents.items[i] == family->items[member])
                array_push(family, all.items[i]);
        }
    }
    array_deinit(&parents);
    array_deinit(&all);
}

void targets_list(const struct live_settings *settings, target_list *threads)
{
    pid_list pids = {0};
    array_for_each(pid, &settings->pids) {
        if (!pid_list_has(&pids, *pid))
            array_push(&pids, *pid);
    }
    if (settings->all_cpus)
        list_ids("/proc", &pids);
    else if (pids.count && !settings->no_children)
        add_descendants(&pids);

    threads->count = 0;
    pid_list tids = {0};
    array_for_each(pid, &pids) {
        targets_list_threads(*pid, &tids);
        array_for_each(tid, &tids)
            array_push(threads, {*pid, *tid});
    }
    array_deinit(&tids);
    array_deinit(&pids);
}

void targets_describe_thread(struct recording *recording, struct target_thread thread,
                             uint64_t time)
{
    struct buffer text = {0};
    if (procfs_append(procfs_path(thread.tid, "comm").text, &text)) {
        struct record record = {COMM_RECORD, time, thread.pid, thread.tid,
                                .comm = {buffer_str(&text)}};
        str_eat_suffix(&record.comm.name, STR("\n"));
        recording_push(recording, &record);
    }
    buffer_deinit(&text);
}

static void push_mapping(struct recording *recording, struct recorded_mapping mapping)
{
    mapping.is_executable = true;
    recording_push(recording, &(struct record){MAPPING_RECORD, 0, mapping.pid, mapping.tid,
                                               .mapping = mapping});
}

bool targets_describe_maps(struct recording *recording, struct target_thread thread)
{
    struct buffer text = {0};
    procfs_append(procfs_path(thread.tid, "maps").text, &text);
    for (struct str rest = buffer_str(&text); rest.len;) {
        struct recorded_mapping mapping = {MAPPING_USER, thread.pid, thread.tid};
        if (recorded_mapping_parse(str_take_until(&rest, '\n'), &mapping))
            push_mapping(recording, mapping);
    }
    bool has_maps = text.len;
    buffer_deinit(&text);
    return has_maps;
}

/* A first thread that has exited shows no mappings, and its process may live on. */
void targets_describe(struct recording *recording, const target_list *threads)
{
    uint32_t mapped_pid = 0;
    array_for_each(thread, threads) {
        targets_describe_thread(recording, *thread, 0);
        if (thread->pid != mapped_pid && targets_describe_maps(recording, *thread))
            mapped_pid = thread->pid;
    }
}

/* "ffffffff81000000 T _text". The address is 0 for a user who may not know it. */
static struct recorded_mapping find_kernel(void)
{
    struct recorded_mapping kernel = {MAPPING_KERNEL, NO_TID, .path = STR(KERNEL_NAME "_text")};
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char text[BUFSIZ];
    for (int i = 0; symbols && i < MAX_SYMBOLS_BEFORE_TEXT && fgets(text, sizeof text, symbols);
         i++) {
        struct str line = str_from(text);
        bool is_arm64_start = str_ends_with(line, STR(" _stext\n")); /* which may lack _text */
        if (is_arm64_start || str_ends_with(line, STR(" _text\n"))) {
            kernel.path = is_arm64_start ? STR(KERNEL_NAME "_stext") : kernel.path;
            kernel.start = kernel.file_offset = str_take_hex(&line, ' ');
            kernel.size = kernel.start ? UINT64_MAX - kernel.start : 0;
            break;
        }
    }
    if (symbols)
        fclose(symbols);
    return kernel;
}

/* "xfs 1949696 1 - Live 0xffffffffc0a00000" */
void targets_describe_kernel(struct recording *recording)
{
    push_mapping(recording, find_kernel());

    struct buffer text = {0};
    struct buffer name = {0};
    procfs_append("/proc/modules", &text);
    for (struct str rest = buffer_str(&text); rest.len;) {
        struct str line = str_take_until(&rest, '\n');
        struct str module = str_take_word(&line);
        name.len = 0;
        buffer_printf(&name, "[%.*s]", STR_ARG(module));
        struct recorded_mapping mapping = {MAPPING_KERNEL, NO_TID, .path = buffer_str(&name)};
        str_to_u64(str_take_word(&line), &mapping.size);
        line = str_skip(str_skip(line, str_find(line, STR(" 0x"))), strlen(" 0x"));
        mapping.start = str_take_hex(&line, ' ');
        if (mapping.start)
            push_mapping(recording, mapping);
    }
    buffer_deinit(&name);
    buffer_deinit(&text);
}
