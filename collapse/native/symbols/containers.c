#include "collapse/native/symbols/containers.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io/procfs.h"

void containers_deinit(struct containers *containers)
{
    memo_deinit(&containers->processes);
    names_deinit(&containers->identities);
    array_deinit(&containers->list);
    arena_deinit(&containers->arena);
}

struct recorded_process *containers_add(struct containers *containers, uint32_t pid, uint64_t time)
{
    bool is_new;
    struct recorded_process *process = memo_get(&containers->processes, KEY_OF(pid), &is_new);
    if (is_new)
        *process = (struct recorded_process){pid, time};
    return process;
}

static bool is_new(struct containers *containers, struct str identity)
{
    size_t count = names_count(&containers->identities);
    return names_intern(&containers->identities, identity) == count;
}

static void add_root(struct containers *containers, const char *folder)
{
    char target[PATH_MAX];
    ssize_t length = readlink(folder, target, sizeof target);
    struct str host_path = {target, length > 1 ? (size_t)length : 0};
    array_push(&containers->list, {arena_copy(&containers->arena, str_from(folder)),
                                   arena_copy(&containers->arena, host_path)});
}

static void examine_process(struct containers *containers, uint32_t pid)
{
    struct root_identity root;
    if (procfs_identify_root(pid, &root) && is_new(containers, KEY_OF(root)))
        add_root(containers, procfs_path(pid, "root").text);
}

const container_list *containers_list(struct containers *containers,
                                      const struct symbol_search *search)
{
    while (containers->options_examined < search->process_roots.count) {
        const char *folder = search->process_roots.items[containers->options_examined++].folder;
        if (is_new(containers, str_from(folder)))
            add_root(containers, folder);
    }

    struct root_identity own;
    if (!containers->pids_examined && procfs_identify_root((uint32_t)getpid(), &own))
        names_intern(&containers->identities, KEY_OF(own));
    while (!search_is_elsewhere(search) &&
           containers->pids_examined < containers->processes.values.count)
        examine_process(containers,
                        containers->processes.values.items[containers->pids_examined++].pid);
    return &containers->list;
}

/* "7f931e45a000-7f931e5b0000 r-xp 00026000 fe:00 3147 /usr/lib/libc.so.6" */
static bool has_mapped(uint32_t pid, uint64_t address)
{
    struct buffer maps = {0};
    search_read(procfs_path(pid, "maps").text, &maps);
    bool is_mapped = false;
    for (struct str rest = buffer_str(&maps); rest.len && !is_mapped; str_take_until(&rest, '\n')) {
        uint64_t start;
        uint64_t end;
        is_mapped = str_hex_to_u64(str_take_until(&rest, '-'), &start) &&
                    str_hex_to_u64(str_take_word(&rest), &end) && start <= address && address < end;
    }
    buffer_deinit(&maps);
    return is_mapped;
}

/* "23861 (node) S 1 ...". The 20th field after the name counts clock ticks since the boot. */
static uint64_t read_start_time(uint32_t pid)
{
    struct buffer text = {0};
    search_read(procfs_path(pid, "stat").text, &text);
    struct str fields = str_skip(buffer_str(&text), str_find_last_byte(buffer_str(&text), ')'));
    for (int i = 0; i < 20; i++)
        str_take_word(&fields);
    uint64_t ticks = 0;
    str_to_u64(str_take_word(&fields), &ticks);
    buffer_deinit(&text);
    return ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

bool containers_find_process(uint32_t pid, uint64_t address, struct live_process *process)
{
    struct process_status status;
    struct stat folder;
    if (!has_mapped(pid, address) || !procfs_read_status(pid, &status) ||
        stat(procfs_path(pid, "").text, &folder) != 0)
        return false;
    *process = (struct live_process){status.inner_pid, folder.st_uid, read_start_time(pid)};
    return true;
}
