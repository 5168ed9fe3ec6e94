#include "collapse/native/symbols/lookup.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "common/io/source.h"

void finder_deinit(struct finder *finder)
{
    containers_deinit(&finder->containers);
    debuginfod_deinit(&finder->debuginfod);
}

bool finder_is_on_recorded_host(const struct finder *finder)
{
    struct str host = finder->system->host;
    struct utsname own;
    return !host.len || (uname(&own) == 0 && str_equal(host, str_from(own.nodename)));
}

bool finder_is_after_recording(const struct finder *finder, struct timespec date)
{
    return finder->system->written_at && nanoseconds_of(date) > finder->system->written_at;
}

struct str elf_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 ? (struct str){bytes, (size_t)size} : STR("");
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0 && header->sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

static bool has_wanted_contents(const struct lookup *lookup, Elf *elf)
{
    if (lookup->build_id.len)
        return build_ids_match(lookup->build_id, elf_build_id(elf));
    if (!lookup->checksum)
        return true;
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return crc32_z(0, (const Bytef *)bytes, size) == *lookup->checksum;
}

void lookup_try_elf(struct lookup *lookup, Elf *elf)
{
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if ((is_elf || lookup->takes_data) && has_wanted_contents(lookup, elf)) {
        lookup->found = elf;
        return;
    }
    lookup->has_met_other_file = true;
    lookup->has_met_data |= !is_elf && !lookup->build_id.len;
    elf_end(elf);
}

/*
 * The device is not compared, since btrfs and overlayfs show perf another one than they show us.
 * overlayfs may also set an inode's high bits. A rebuilt file often gets its old inode back, but
 * not its generation.
 */
static bool has_identity(int fd, const struct stat *info, const struct file_identity *identity)
{
    if ((uint32_t)info->st_ino != (uint32_t)identity->inode)
        return false;
    uint32_t generation[2] = {0}; /* the request promises a long, and file systems write an int */
    return !identity->generation || ioctl(fd, FS_IOC_GETVERSION, generation) != 0 ||
           generation[0] == identity->generation;
}

/* The file is mapped and its descriptor closed, since thousands of modules may be hit. */
static void try_descriptor(struct lookup *lookup, int fd)
{
    fstat(fd, &lookup->info);
    if (lookup->identity && !has_identity(fd, &lookup->info, lookup->identity)) {
        lookup->has_met_other_file = true;
        return;
    }
    elf_version(EV_CURRENT);
    errno = 0;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_cntl(elf, ELF_C_FDREAD) != 0 && errno == ENOMEM)
        out_of_memory(); /* or the file would seem to have no symbols */
    lookup_try_elf(lookup, elf);
}

void lookup_try_path(struct lookup *lookup, const char *path)
{
    int fd = lookup->found ? -1 : search_open(path);
    if (fd < 0)
        return;
    try_descriptor(lookup, fd);
    close(fd);
}

static void try_joined(struct lookup *lookup, struct str folder, struct str path)
{
    if (lookup->found)
        return;
    buffer_set(&lookup->path, folder);
    buffer_add(&lookup->path, path);
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

void lookup_try_under_root(struct lookup *lookup, struct str path)
{
    const char *root = lookup->finder->search->root;
    try_joined(lookup, str_from(root ? root : ""), path);
}

static void try_in_containers(struct lookup *lookup, struct str path)
{
    if (lookup->found)
        return;
    struct finder *finder = lookup->finder;
    const container_list *containers = containers_list(&finder->containers, finder->search);
    array_for_each(container, containers) {
        try_joined(lookup, container->folder, path);
        if (container->host_path.len && str_starts_with(path, container->host_path))
            try_joined(lookup, container->folder, str_skip(path, container->host_path.len));
    }
    lookup->is_in_container = lookup->found;
}

void lookup_try_under_roots(struct lookup *lookup, const char *format, ...)
{
    struct buffer path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    lookup_try_under_root(lookup, buffer_str(&path));
    try_in_containers(lookup, buffer_str(&path));
    buffer_deinit(&path);
}

static bool goes_on_by_id(const struct lookup *lookup)
{
    return !lookup->found && lookup->build_id.len;
}

void lookup_try_cache(struct lookup *lookup, const char *entry)
{
    if (!goes_on_by_id(lookup))
        return;
    search_cache_path(lookup->finder->search, lookup->build_id, &lookup->path);
    buffer_add(&lookup->path, str_from(entry));
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

/* An empty file there records that no server had it, and is not another build. */
void lookup_try_debuginfod_cache(struct lookup *lookup, enum debuginfod_kind kind)
{
    if (!goes_on_by_id(lookup))
        return;
    bool has_met_other_file = lookup->has_met_other_file;
    debuginfod_cache_path(kind, lookup->build_id, &lookup->path);
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
    lookup->has_met_other_file = has_met_other_file;
}

void lookup_try_debug_by_id(struct lookup *lookup)
{
    if (!goes_on_by_id(lookup))
        return;
    struct buffer entry = {0};
    search_add_build_id(&entry, lookup->build_id);
    lookup_try_under_roots(lookup, DEBUG_ROOT "%s.debug", buffer_cstr(&entry));
    buffer_deinit(&entry);
    lookup_try_cache(lookup, "/debug");
    lookup_try_debuginfod_cache(lookup, DEBUGINFOD_DEBUG_FILE);
}

void lookup_try_download(struct lookup *lookup, enum debuginfod_kind kind)
{
    struct finder *finder = lookup->finder;
    if (goes_on_by_id(lookup) && finder->search->uses_debuginfod &&
        debuginfod_download(&finder->debuginfod, kind, lookup->build_id, &lookup->path))
        lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

Elf *lookup_finish(struct lookup *lookup)
{
    buffer_deinit(&lookup->path);
    return lookup->found;
}
