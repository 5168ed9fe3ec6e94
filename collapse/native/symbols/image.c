/*
 * A file is identified by the build id in its mapping's record, or else by its inode. The ids that
 * the recording lists by path come last: perf lists only files that were a sample's leaf, and reads
 * them by path when it has finished, so for a container that has ended by then it lists the host's.
 */
#include "collapse/native/symbols/image.h"

#include <inttypes.h>

static struct str path_before_deletion(const struct recorded_file *file)
{
    struct str path = file->path;
    str_eat_suffix(&path, STR(" (deleted)"));
    return path;
}

/* A process that still runs keeps a file that an upgrade has deleted. Only root may open it. */
void image_try_mapped_paths(struct file_lookup *lookup, const struct recorded_file *file)
{
    lookup_try_under_roots(lookup, "%.*s", STR_ARG(path_before_deletion(file)));
    if (lookup->found || search_is_elsewhere(lookup->finder->search))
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
    struct file_lookup lookup = {finder, build_id};
    lookup_try_cache(&lookup, "/elf");
    lookup_try_cache(&lookup, ""); /* before perf 4.8, the entry was the file itself */
    image_try_mapped_paths(&lookup, file);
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

/*
 * Whether the ctime of a file may have moved although its contents have not. It moves when the file
 * is deleted, and when perf record links it into its cache, as it does with libc in every run. Only
 * system files get that benefit: a package manager never writes into a file, but makes a new one.
 */
static bool has_harmless_ctime(struct str path, const struct stat *info)
{
    bool is_library = str_starts_with(path, STR("/lib")) || str_starts_with(path, STR("/usr/lib"));
    bool is_packaged =
        str_starts_with(path, STR("/usr/")) && !str_starts_with(path, STR("/usr/local/"));
    return !info->st_nlink || is_library || (is_packaged && info->st_nlink > 1);
}

/* Only the ctime shows that `cp -p` has written over a file. */
static bool has_changed(const struct file_lookup *lookup, const struct recorded_file *file)
{
    const struct stat *info = &lookup->info;
    bool is_harmless = has_harmless_ctime(file->path, info);
    return finder_is_after_recording(lookup->finder, is_harmless ? info->st_mtim : info->st_ctim);
}

/* Takes a file for which no build id vouches, unless it may be another than was recorded. */
static enum file_problem open_without_id(struct binary *binary, struct file_lookup *lookup,
                                         const struct recorded_file *file)
{
    enum file_problem problem = FILE_IS_FINE;
    bool is_trusted = lookup->finder->search->root;
    if (!lookup->found)
        problem = lookup->has_met_data ? FILE_IS_FINE : FILE_IS_MISSING;
    else if (!is_trusted && !finder_is_on_recorded_host(lookup->finder))
        problem = FILE_IS_OF_OTHER_HOST;
    else if (!is_trusted && has_changed(lookup, file))
        problem = FILE_WAS_REPLACED;

    if (problem)
        elf_end(lookup_finish(lookup));
    else
        binary_init(binary, lookup, path_before_deletion(file));
    return problem;
}

/* `cp` over a file keeps its inode, but gives it another build id than the recording lists. */
static bool was_overwritten(const struct file_lookup *lookup, const struct recorded_file *file)
{
    return file->listed_ids.count && !file->shares_path && !lookup->is_in_container;
}

/* False if no file has the recorded inode. */
static bool open_by_inode(struct binary *binary, struct finder *finder,
                          const struct recorded_file *file, enum file_problem *problem)
{
    struct file_lookup lookup = {finder, .identity = &file->identity};
    image_try_mapped_paths(&lookup, file);
    if (lookup.found && is_listed(file, lookup.found)) {
        binary_init(binary, &lookup, path_before_deletion(file));
        *problem = FILE_IS_FINE;
        return true;
    }
    if ((lookup.found || lookup.has_met_data) && !was_overwritten(&lookup, file)) {
        *problem = open_without_id(binary, &lookup, file);
        return true;
    }
    elf_end(lookup_finish(&lookup));
    return false;
}

/* `other` is the file at the path if it is known not to be the recorded one, and otherwise NULL. */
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
    struct file_lookup lookup = {finder};
    lookup_try_under_root(&lookup, file->path);
    bool is_trusted = finder->search->root;
    bool has_other_inode = lookup.found && file->identity.inode && !is_trusted;
    bool has_ids = file->listed_ids.count;
    if (has_ids ? is_trusted && lookup.found && is_listed(file, lookup.found) : !has_other_inode)
        return open_without_id(binary, &lookup, file);

    bool is_same_host = finder_is_on_recorded_host(finder);
    bool is_new = finder_is_after_recording(finder, lookup.info.st_ctim);
    enum file_problem problem = is_new ? FILE_WAS_REPLACED : FILE_WAS_ELSEWHERE;
    if (has_ids) {
        bool is_other = has_other_inode && !is_new && is_same_host && kernel_is_running(kernel);
        problem = open_by_listed_id(binary, finder, file, is_other ? lookup.found : NULL);
    } else if (!is_same_host) {
        problem = FILE_IS_OF_OTHER_HOST;
    }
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
