#include "collapse/native/symbols/containers.h"

#include <limits.h>
#include <unistd.h>

#include "common/io/procfs.h"

void containers_deinit(struct containers *containers)
{
    names_deinit(&containers->pids);
    names_deinit(&containers->identities);
    array_deinit(&containers->list);
    arena_deinit(&containers->arena);
}

void containers_add(struct containers *containers, uint32_t pid)
{
    names_intern(&containers->pids, KEY_OF(pid));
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
    while (!search->root && containers->pids_examined < names_count(&containers->pids)) {
        uint32_t pid;
        memcpy(&pid, names_text(&containers->pids, (name_id)containers->pids_examined++).data,
               sizeof pid);
        examine_process(containers, pid);
    }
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

uint32_t containers_find_process(const struct symbol_search *search, uint32_t pid, uint64_t address,
                                 struct buffer *folder)
{
    array_for_each(root, &search->process_roots) {
        if (root->pid == pid) {
            buffer_set(folder, str_from(root->folder));
            return root->inner_pid;
        }
    }
    struct process_status status;
    if (!has_mapped(pid, address) || !procfs_read_status(pid, &status))
        return 0;
    buffer_set(folder, str_from(procfs_path(pid, "root").text));
    return status.inner_pid;
}
