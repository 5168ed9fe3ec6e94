/*
 * A build id in the mapping's record settles it. Next best is the inode. The ids in the header come
 * last: perf lists only files that were a sample's leaf, and reads them by path when it has
 * finished, so for a container that has ended by then it lists the host's.
 */
#include "collapse/native/symbols/image.h"

#include <inttypes.h>
#include <sys/utsname.h>

static struct str path_before_deletion(const struct recorded_file *file)
{
    struct str path = file->path;
    str_eat_suffix(&path, STR(" (deleted)"));
    return path;
}

/* A process that still runs keeps a file that an upgrade has deleted. Only root may open it. */
static void try_mapped_paths(struct lookup *lookup, const struct recorded_file *file)
{
    lookup_try_under_roots(lookup, "%.*s", STR_ARG(path_before_deletion(file)));
    if (lookup->found || lookup->finder->search->root)
        return;
    struct buffer path = {0};
    buffer_printf(&path, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, file->pid, file->start,
                  file->end);
    lookup_try_path(lookup, buffer_cstr(&path));
    lookup->is_in_container = lookup->found;
    buffer_deinit(&path);
}

static enum file_problem open_by_id(struct binary *binary, struct finder *finder,
                                    const struct recorded_file *file, struct str build_id)
{
    struct lookup lookup = {finder, build_id};
    lookup_try_cache(&lookup, "/elf");
    lookup_try_cache(&lookup, ""); /* before perf 4.8, the entry was the file itself */
    try_mapped_paths(&lookup, file);
    lookup_try_debuginfod_cache(&lookup, DEBUGINFOD_EXECUTABLE);
    lookup_try_download(&lookup, DEBUGINFOD_EXECUTABLE);
    binary_init(binary, &lookup, path_before_deletion(file));
    if (binary->image)
        return FILE_IS_FINE;
    return lookup.has_met_other_file ? FILE_HAS_OTHER_BUILD_ID : FILE_IS_MISSING;
}

static bool is_listed(const struct recorded_file *file, Elf *elf)
{
    array_for_each(id, &file->listed_ids) {
        if (build_ids_match(*id, elf_build_id(elf)))
            return true;
    }
    return false;
}

static bool is_after_recording(const struct finder *finder, int64_t time)
{
    return finder->system->written_at && time > finder->system->written_at;
}

/* Takes a file for which no build id vouches. */
static enum file_problem open_on_trust(struct binary *binary, struct lookup *lookup,
                                       const struct recorded_file *file)
{
    binary_init(binary, lookup, path_before_deletion(file));
    if (!binary->image)
        return lookup->has_met_data ? FILE_IS_FINE : FILE_IS_MISSING;
    bool is_newer = is_after_recording(lookup->finder, lookup->written_at);
    return is_newer && !lookup->finder->search->root ? FILE_IS_NEWER : FILE_IS_FINE;
}

/* `cp` over a file keeps its inode. Another listed id shows that, unless it is another file's. */
static bool was_overwritten(const struct lookup *lookup, const struct recorded_file *file)
{
    return file->listed_ids.count && !file->shares_path && !lookup->is_in_container;
}

/* False if no file has the recorded inode. */
static bool open_by_inode(struct binary *binary, struct finder *finder,
                          const struct recorded_file *file, enum file_problem *problem)
{
    struct lookup lookup = {finder, .identity = &file->identity};
    try_mapped_paths(&lookup, file);
    if (lookup.found && is_listed(file, lookup.found)) {
        binary_init(binary, &lookup, path_before_deletion(file));
        *problem = FILE_IS_FINE;
        return true;
    }
    if ((lookup.found || lookup.has_met_data) && !was_overwritten(&lookup, file)) {
        *problem = open_on_trust(binary, &lookup, file);
        return true;
    }
    elf_end(lookup_finish(&lookup));
    return false;
}

/* Only then do inodes mean anything. */
static bool was_recorded_here(struct kernel *kernel)
{
    struct str host = kernel->system->host;
    struct utsname own;
    if (host.len && (uname(&own) != 0 || !str_equal(host, str_from(own.nodename))))
        return false;
    return kernel_is_running(kernel);
}

/* `other` is the file at the path, if that is known not to be the one. */
static enum file_problem open_by_listed_id(struct binary *binary, struct finder *finder,
                                           const struct recorded_file *file, Elf *other)
{
    size_t count = 0;
    struct str chosen = {0};
    array_for_each(id, &file->listed_ids) {
        if (!other || !build_ids_match(*id, elf_build_id(other))) {
            chosen = *id;
            count++;
        }
    }
    if (!count)
        return FILE_WAS_ELSEWHERE;
    if (count > 1 || (file->shares_path && !other && !finder->search->root))
        return FILE_IS_AMBIGUOUS;
    return open_by_id(binary, finder, file, chosen);
}

/* Where the inode is unknown, or is that of no file that we can see. */
static enum file_problem open_by_path(struct binary *binary, struct kernel *kernel,
                                      const struct recorded_file *file)
{
    struct finder *finder = kernel->finder;
    struct lookup lookup = {finder};
    lookup_try_under_root(&lookup, file->path);
    bool has_other_inode = lookup.found && file->identity.inode && !finder->search->root;
    bool is_other = has_other_inode && was_recorded_here(kernel);
    bool is_new = is_after_recording(finder, lookup.changed_at);
    bool is_vouched_for = finder->search->root && lookup.found && is_listed(file, lookup.found);

    if (is_vouched_for || (!file->listed_ids.count && !is_other)) {
        enum file_problem problem = open_on_trust(binary, &lookup, file);
        return !problem && has_other_inode ? FILE_IS_UNCHECKED : problem;
    }
    enum file_problem problem = FILE_WAS_REPLACED;
    if (file->listed_ids.count || !is_new)
        problem =
            open_by_listed_id(binary, finder, file, is_other && !is_new ? lookup.found : NULL);
    elf_end(lookup_finish(&lookup));
    return problem;
}

enum file_problem image_open(struct binary *binary, struct kernel *kernel,
                             const struct recorded_file *file)
{
    if (file->build_id.len)
        return open_by_id(binary, kernel->finder, file, file->build_id);
    enum file_problem problem;
    if (file->identity.inode && open_by_inode(binary, kernel->finder, file, &problem))
        return problem;
    return open_by_path(binary, kernel, file);
}

Elf *image_open_data(struct finder *finder, const struct recorded_file *file)
{
    struct lookup lookup = {finder, .identity = &file->identity, .takes_data = true};
    try_mapped_paths(&lookup, file);
    lookup.identity = NULL;
    try_mapped_paths(&lookup, file);
    return lookup_finish(&lookup);
}
