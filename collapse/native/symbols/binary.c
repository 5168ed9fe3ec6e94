#include "collapse/native/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <link.h>
#include <lzma.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zstd.h>

/* ELFCOMPRESS_ZSTD, which glibc declares from 2.37. */
#define COMPRESSED_BY_ZSTD 2

#define MAX_SECTION ((uint64_t)4 << 30)
#define UNPACK_STEP ((size_t)64 << 10)
#define MAX_UNPACKED ((size_t)1 << 30)

/* "/usr/bin/ls" gives "/usr/bin/". */
static struct str folder_of(struct str path)
{
    return str_head(path, path.len - str_basename(path).len);
}

static void try_debug_link(struct file_lookup *lookup, const char *link, struct str path)
{
    struct str folder = folder_of(path);
    if (!str_equal(str_from(link), str_basename(path)))
        lookup_try_under_roots(lookup, "%.*s%s", STR_ARG(folder), link);
    lookup_try_under_roots(lookup, "%.*s.debug/%s", STR_ARG(folder), link);
    lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s%s", STR_ARG(folder), link);
    if (str_eat_prefix(&folder, STR("/usr")))
        lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s%s", STR_ARG(folder), link);
}

/* Ubuntu files what is mapped from /usr/lib under /lib, where the package has it. */
static void try_debug_root(struct file_lookup *lookup, struct str path)
{
    do {
        lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s.debug", STR_ARG(path));
        lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s", STR_ARG(path));
    } while (str_eat_prefix(&path, STR("/usr")));
}

static Elf *find_debug_file(struct binary *binary)
{
    Elf *image = binary->image;
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(image, &checksum);
    struct file_lookup lookup = {binary->finder, elf_build_id(image), &checksum};
    if (link)
        try_debug_link(&lookup, link, binary->path);
    lookup_try_debug_by_id(&lookup);
    if (lookup.build_id.len)
        try_debug_root(&lookup, binary->path);

    if (!elf_section(image, ".debug_info", NULL))
        lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    if (lookup.found)
        buffer_set(&binary->debug_path, buffer_str(&lookup.path));
    return lookup_finish(&lookup);
}

static bool unpack_xz(struct str packed, struct buffer *bytes)
{
    lzma_stream stream = {.next_in = (const uint8_t *)packed.data, .avail_in = packed.len};
    lzma_ret status = lzma_stream_decoder(&stream, MAX_UNPACKED, 0);
    while (status == LZMA_OK && bytes->len < MAX_UNPACKED) {
        stream.next_out = (uint8_t *)buffer_reserve(bytes, UNPACK_STEP);
        stream.avail_out = UNPACK_STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        bytes->len += UNPACK_STEP - stream.avail_out;
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

/* MiniDebugInfo is an ELF file inside a section, with the symbols that .dynsym lacks. */
static Elf *unpack_mini_debug_info(Elf *image, struct buffer *bytes)
{
    Elf_Data *data = elf_getdata(elf_section(image, ".gnu_debugdata", NULL), NULL);
    if (!data || !unpack_xz((struct str){data->d_buf, data->d_size}, bytes))
        return NULL;
    return elf_memory(bytes->data, bytes->len);
}

/*
 * Fedora's entries in .build-id are symbolic links, and a relative link starts where they lead.
 * realpath() would resolve /proc/PID/root too, and so leave a container.
 */
static void try_beside(struct file_lookup *lookup, struct str file, const char *link)
{
    struct buffer path = {0};
    buffer_set(&path, file);
    char target[PATH_MAX];
    ssize_t length = readlink(buffer_cstr(&path), target, sizeof target);
    path.len = length > 0 && target[0] == '/' ? 0 : folder_of(file).len;
    if (length > 0)
        buffer_add(&path, folder_of((struct str){target, (size_t)length}));
    buffer_add(&path, str_from(link));
    lookup_try_path(lookup, buffer_cstr(&path));
    buffer_deinit(&path);
}

Elf *binary_find_dwz_file(const struct binary *binary, const char *link, struct str build_id)
{
    struct file_lookup lookup = {binary->finder, build_id};
    if (link[0] == '/') {
        lookup_try_under_roots(&lookup, "%s", link);
    } else {
        try_beside(&lookup, buffer_str(&binary->debug_path), link);

        /* What was found may be a copy in a cache, far from where it was installed. */
        struct str folder = folder_of(binary->path);
        lookup_try_under_roots(&lookup, "%.*s%s", STR_ARG(folder), link);
        lookup_try_under_roots(&lookup, DEBUG_ROOT "%.*s%s", STR_ARG(folder), link);
    }
    lookup_try_debug_by_id(&lookup);
    lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    return lookup_finish(&lookup);
}

static void read_segments(struct binary *binary)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->image, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            array_push(&binary->segments, segment);
    }
}

void binary_init(struct binary *binary, struct file_lookup *lookup, struct str path)
{
    *binary = (struct binary){lookup->finder, path};
    binary->image = lookup_finish(lookup);
    if (!binary->image)
        return;
    read_segments(binary);
    GElf_Shdr stubs;
    if (elf_section(binary->image, ".plt", &stubs))
        binary->stubs = stubs;
    binary->is_go = elf_section(binary->image, ".go.buildinfo", NULL);

    binary->debug = find_debug_file(binary);
    if (!binary->debug)
        binary->debug = unpack_mini_debug_info(binary->image, &binary->debug_copy);
}

/* The vDSO ends with its section headers. libelf may write to an image, and so gets a copy. */
static Elf *open_own_vdso(struct buffer *copy)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    buffer_set(copy, (struct str){(const char *)header, size});
    elf_version(EV_CURRENT);
    return elf_memory(copy->data, copy->len);
}

void binary_open_vdso(struct binary *binary, struct finder *finder, struct str build_id,
                      bool is_same_kernel)
{
    struct file_lookup lookup = {finder, build_id};
    struct buffer copy = {0};
    lookup_try_cache(&lookup, "/vdso");
    if (!lookup.found && !search_is_elsewhere(finder->search) && (build_id.len || is_same_kernel))
        lookup_try_elf(&lookup, open_own_vdso(&copy));
    binary_init(binary, &lookup, STR("/vdso"));
    binary->image_copy = copy;
}

void binary_close(struct binary *binary)
{
    elf_end(binary->image);
    elf_end(binary->debug);
    array_deinit(&binary->segments);
    buffer_deinit(&binary->debug_path);
    buffer_deinit(&binary->image_copy);
    buffer_deinit(&binary->debug_copy);
    arena_deinit(&binary->sections);
}

/* libelf knows zstd only from 0.189, and only if it was built with it. So sections are swapped. */
static void unpack_zstd(struct binary *binary, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &packing) ||
        packing.ch_type != COMPRESSED_BY_ZSTD || packing.ch_size > MAX_SECTION)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Data *raw = elf_rawdata(section, NULL);
    struct str packed =
        str_skip((struct str){raw->d_buf, raw->d_size}, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    void *bytes = arena_new(&binary->sections, packing.ch_size);
    if (ZSTD_decompress(bytes, packing.ch_size, packed.data, packed.len) != packing.ch_size)
        return;
    /* libdw reads the raw data in some versions, and the converted data in others. */
    *raw = *data = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, packing.ch_size, .d_align = 1};
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

Dwarf *binary_open_dwarf(struct binary *binary, Elf *elf)
{
    if (!elf)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        unpack_zstd(binary, elf, section);
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
    array_for_each(segment, &binary->segments) {
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}
