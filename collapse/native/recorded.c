#include "collapse/native/recorded.h"

#include <fcntl.h>
#include <linux/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void recorded_system_deinit(struct recorded_system *system)
{
    array_for_each(ids, &system->listed_ids.values)
        array_deinit(ids);
    memo_deinit(&system->listed_ids);
    arena_deinit(&system->arena);
}

static int64_t date_of(struct statx_timestamp time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

/* musl has no statx() before 1.2.5. */
void recorded_system_set_dates(struct recorded_system *system, int fd)
{
    struct statx info;
    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &info) != 0 ||
        (info.stx_mode & S_IFMT) != S_IFREG)
        return;
    system->written_at = date_of(info.stx_mtime);
    system->created_at = info.stx_mask & STATX_BTIME ? date_of(info.stx_btime) : 0;
}

static bool is_kernel_module(struct str path)
{
    return !str_equal(path, STR(KERNEL_NAME)) &&
           (str_first(path) == '[' || str_contains(str_basename(path), STR(".ko")));
}

void recorded_system_list_id(struct recorded_system *system, struct str path, struct str build_id,
                             bool is_in_kernel)
{
    if (is_in_kernel && !is_kernel_module(path) && !system->kernel_build_id.len) {
        system->kernel_build_id = arena_copy(&system->arena, build_id);
        system->kernel_path = arena_copy(&system->arena, path);
    }
    bool is_new;
    build_id_list *ids = memo_get(&system->listed_ids, path, &is_new);
    array_for_each(listed, ids) {
        if (str_equal(*listed, build_id))
            return;
    }
    array_push(ids, arena_copy(&system->arena, build_id));
}

build_id_list recorded_system_ids(const struct recorded_system *system, struct str path)
{
    const build_id_list *ids = memo_find(&system->listed_ids, path);
    return ids ? *ids : (build_id_list){0};
}

/* "7f3a1c226000-7f3a1c37b000 r-xp 00026000 fe:01 1835 /usr/lib/libc.so.6" */
bool recorded_mapping_parse(struct str line, struct recorded_mapping *mapping)
{
    mapping->start = str_take_hex(&line, '-');
    mapping->size = str_take_hex(&line, ' ') - mapping->start;
    mapping->is_executable = str_contains(str_take_until(&line, ' '), STR("x"));
    mapping->file_offset = str_take_hex(&line, ' ');
    mapping->file.major = (uint32_t)str_take_hex(&line, ':');
    mapping->file.minor = (uint32_t)str_take_hex(&line, ' ');
    str_to_u64(str_take_word(&line), &mapping->file.inode);
    line = str_trim_start(line);
    mapping->path = line.len ? line : STR("//anon");
    return mapping->is_executable;
}
