#include "collapse/native/symbols/lookup.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "common/io/process.h"
#include "common/io/source.h"

#define MAX_BUILD_ID 20
#define MAX_COPIED_FILE ((size_t)8 << 20)
#define MAX_COPIED_BYTES ((size_t)32 << 20)
#define READ_SIZE ((size_t)256 << 10)

void symbol_search_prepare(const struct symbol_search *search)
{
    require_readable("--symfs", search->root);
    require_readable("--kallsyms", search->kallsyms);
    array_for_each(root, &search->process_roots)
        require_readable("--process-root", root->folder);
    if (search->uses_debuginfod)
        debuginfod_require();
}

static void add_hex(struct buffer *path, struct str build_id)
{
    for (size_t i = 0; i < build_id.len; i++)
        buffer_printf(path, "%02x", (unsigned char)build_id.data[i]);
}

/* Adds "/.build-id/ab/cdef". */
static void add_build_id(struct buffer *path, struct str build_id)
{
    buffer_add(path, STR("/.build-id/"));
    add_hex(path, str_head(build_id, 1));
    buffer_add_byte(path, '/');
    add_hex(path, str_skip(build_id, 1));
}

void search_cache_path(const struct symbol_search *search, struct str build_id, struct buffer *path)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    const char *parent = search_is_elsewhere(search) ? search->root : getenv("HOME");
    path->len = 0;
    if (chosen && !search_is_elsewhere(search))
        buffer_add(path, str_from(chosen));
    else
        buffer_printf(path, "%s/.debug", parent ? parent : ".");
    add_build_id(path, build_id);
}

int search_open(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool search_read(const char *path, struct buffer *text)
{
    text->len = 0;
    int fd = search_open(path);
    if (fd < 0)
        return false;
    ssize_t got;
    while ((got = read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE)) > 0)
        text->len += (size_t)got;
    close(fd);
    return got == 0;
}

static bool is_nul(char c)
{
    return c == '\0';
}

bool build_ids_match(struct str a, struct str b)
{
    a = str_head(a, MAX_BUILD_ID);
    b = str_head(b, MAX_BUILD_ID);
    str_take_last_while(&a, is_nul);
    str_take_last_while(&b, is_nul);
    return str_equal(a, b);
}

void finder_deinit(struct finder *finder)
{
    debuginfod_deinit(&finder->debuginfod);
    memo_deinit(&finder->processes);
    memo_deinit(&finder->containers);
    arena_deinit(&finder->arena);
}

void finder_set_exited(struct finder *finder, uint32_t pid, bool has_exited)
{
    struct recorded_process *process = memo_find(&finder->processes, KEY_OF(pid));
    if (process)
        process->has_exited = has_exited;
}

struct recorded_process *finder_process(struct finder *finder, uint32_t pid, uint64_t time)
{
    bool is_new;
    struct recorded_process *process = memo_get(&finder->processes, KEY_OF(pid), &is_new);
    if (is_new)
        *process = (struct recorded_process){pid, time};
    return process;
}

static void add_container(struct finder *finder, struct str key, const char *folder)
{
    bool is_new;
    struct container *container = memo_get(&finder->containers, key, &is_new);
    if (str_equal(container->folder, str_from(folder)))
        return;
    char target[PATH_MAX];
    ssize_t length = readlink(folder, target, sizeof target);
    struct str host_path = {target, length > 1 ? (size_t)length : 0};
    *container = (struct container){arena_copy(&finder->arena, str_from(folder)),
                                    arena_copy(&finder->arena, host_path)};
}

bool finder_enter_root(struct finder *finder, uint32_t pid)
{
    struct root_identity root;
    struct root_identity own;
    if (!procfs_identify_root(pid, &root) ||
        (procfs_identify_root((uint32_t)getpid(), &own) && str_equal(KEY_OF(root), KEY_OF(own))))
        return false;
    add_container(finder, KEY_OF(root), procfs_path(pid, "root").text);
    return true;
}

/* Adds the roots that have become known since the last call. Under --symfs, /proc is not asked. */
static void find_containers(struct finder *finder)
{
    while (finder->examined_roots < finder->search->process_roots.count) {
        const char *folder = finder->search->process_roots.items[finder->examined_roots++].folder;
        add_container(finder, str_from(folder), folder);
    }
    while (!search_is_elsewhere(finder->search) &&
           finder->examined_processes < finder->processes.values.count) {
        struct recorded_process *process =
            &finder->processes.values.items[finder->examined_processes++];
        if (!process->has_exited)
            finder_enter_root(finder, process->pid);
    }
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

struct str elf_bytes(Elf *elf)
{
    struct str bytes = {0};
    bytes.data = elf_rawfile(elf, &bytes.len);
    return bytes;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0 && header->sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

static struct str word_after(Elf *elf, const char *section, struct str label)
{
    Elf_Data *data = elf_rawdata(elf_section(elf, section, NULL), NULL);
    struct str rest = data && data->d_buf ? (struct str){data->d_buf, data->d_size} : STR("");
    for (size_t at; (at = str_find(rest, label)) != STR_NOWHERE;) {
        rest = str_skip(rest, at + label.len);
        struct str text = str_head(rest, str_find_byte(rest, '\0'));
        if (is_digit(str_first(text)))
            return str_take_word(&text);
    }
    return STR("");
}

struct str elf_kernel_release(Elf *elf)
{
    struct str release = word_after(elf, ".modinfo", STR("vermagic="));
    return release.len ? release : word_after(elf, ".rodata", STR("Linux version "));
}

/* A separate debug file lacks the sections that name the release. A vmlinux's path then must. */
static bool is_of_release(const struct file_lookup *lookup, Elf *elf)
{
    struct str wanted = *lookup->release;
    if (!elf_section(elf, ".debug_info", NULL))
        return false;
    struct str own = wanted.len ? elf_kernel_release(elf) : wanted;
    if (own.len || !wanted.len)
        return str_equal(own, wanted);
    GElf_Ehdr file;
    bool is_module = gelf_getehdr(elf, &file) && file.e_type == ET_REL;
    return is_module || str_contains(buffer_str(&lookup->path), wanted);
}

static bool has_wanted_contents(const struct file_lookup *lookup, Elf *elf)
{
    if (lookup->release)
        return is_of_release(lookup, elf);
    if (lookup->build_id.len)
        return build_ids_match(lookup->build_id, elf_build_id(elf));
    if (!lookup->checksum)
        return true;
    struct str bytes = elf_bytes(elf);
    return crc32_z(0, (const Bytef *)bytes.data, bytes.len) == *lookup->checksum;
}

void lookup_try_elf(struct file_lookup *lookup, Elf *elf)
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

/*
 * `cp` may write over a program as soon as that has exited, while its last samples are still on
 * their way to us. So a live source copies small files, but for the system's own.
 */
static bool is_worth_copying(const struct file_lookup *lookup, const char *path)
{
    size_t size = (size_t)lookup->info.st_size;
    return lookup->finder->system->is_live && !lookup->takes_data && size <= MAX_COPIED_FILE &&
           lookup->finder->copied_bytes + size <= MAX_COPIED_BYTES &&
           !str_starts_with(str_from(path), STR("/usr/"));
}

/* The file is mapped and its descriptor closed, since thousands of modules may be hit. */
static void try_descriptor(struct file_lookup *lookup, int fd, const char *path)
{
    fstat(fd, &lookup->info);
    if (lookup->identity && !has_identity(fd, &lookup->info, lookup->identity)) {
        lookup->has_met_other_file = true;
        return;
    }
    elf_version(EV_CURRENT);
    errno = 0;
    bool is_copied = is_worth_copying(lookup, path);
    lookup->finder->copied_bytes += is_copied ? (size_t)lookup->info.st_size : 0;
    Elf *elf = elf_begin(fd, is_copied ? ELF_C_READ : ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_cntl(elf, ELF_C_FDREAD) != 0 && errno == ENOMEM)
        out_of_memory(); /* or the file would seem to have no symbols */
    lookup_try_elf(lookup, elf);
}

void lookup_try_path(struct file_lookup *lookup, const char *path)
{
    int fd = lookup->found ? -1 : search_open(path);
    if (fd < 0)
        return;
    try_descriptor(lookup, fd, path);
    close(fd);
}

static void try_joined(struct file_lookup *lookup, struct str folder, struct str path)
{
    if (lookup->found)
        return;
    buffer_set(&lookup->path, folder);
    buffer_add(&lookup->path, path);
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

void lookup_try_under_root(struct file_lookup *lookup, struct str path)
{
    const char *root = lookup->finder->search->root;
    try_joined(lookup, str_from(root ? root : ""), path);
}

static void try_in_containers(struct file_lookup *lookup, struct str path)
{
    if (lookup->found)
        return;
    find_containers(lookup->finder);
    array_for_each(container, &lookup->finder->containers.values) {
        try_joined(lookup, container->folder, path);
        if (container->host_path.len && str_starts_with(path, container->host_path))
            try_joined(lookup, container->folder, str_skip(path, container->host_path.len));
    }
    lookup->is_in_container = lookup->found;
}

void lookup_try_under_roots(struct file_lookup *lookup, const char *format, ...)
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

static bool may_try_by_id(const struct file_lookup *lookup)
{
    return !lookup->found && lookup->build_id.len;
}

void lookup_try_cache(struct file_lookup *lookup, const char *entry)
{
    if (!may_try_by_id(lookup))
        return;
    search_cache_path(lookup->finder->search, lookup->build_id, &lookup->path);
    buffer_add(&lookup->path, str_from(entry));
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

/* An empty file in that cache only records that no server had it, so it is not another build. */
void lookup_try_debuginfod_cache(struct file_lookup *lookup, enum debuginfod_kind kind)
{
    if (!may_try_by_id(lookup))
        return;
    bool has_met_other_file = lookup->has_met_other_file;
    debuginfod_cache_folder(&lookup->path);
    buffer_add_byte(&lookup->path, '/');
    add_hex(&lookup->path, lookup->build_id);
    buffer_add(&lookup->path,
               str_from(kind == DEBUGINFOD_EXECUTABLE ? "/executable" : "/debuginfo"));
    lookup_try_path(lookup, buffer_cstr(&lookup->path));
    lookup->has_met_other_file = has_met_other_file;
}

void lookup_try_debug_by_id(struct file_lookup *lookup)
{
    if (!may_try_by_id(lookup))
        return;
    struct buffer entry = {0};
    add_build_id(&entry, lookup->build_id);
    lookup_try_under_roots(lookup, DEBUG_ROOT "%s.debug", buffer_cstr(&entry));
    buffer_deinit(&entry);
    lookup_try_cache(lookup, "/debug");
    lookup_try_debuginfod_cache(lookup, DEBUGINFOD_DEBUG_FILE);
}

void lookup_try_download(struct file_lookup *lookup, enum debuginfod_kind kind)
{
    struct finder *finder = lookup->finder;
    if (may_try_by_id(lookup) && finder->search->uses_debuginfod &&
        debuginfod_download(&finder->debuginfod, kind, lookup->build_id, &lookup->path))
        lookup_try_path(lookup, buffer_cstr(&lookup->path));
}

Elf *lookup_finish(struct file_lookup *lookup)
{
    buffer_deinit(&lookup->path);
    return lookup->found;
}
