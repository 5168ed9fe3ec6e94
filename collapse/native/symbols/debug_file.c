#include "collapse/native/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <lzma.h>
#include <unistd.h>

#define UNPACK_STEP ((size_t)64 << 10)
#define MAX_UNPACKED ((size_t)1 << 30)

/* With its last '/'. */
static struct str folder_of(struct str path)
{
    return str_head(path, path.len - str_basename(path).len);
}

static void try_debug_link(struct lookup *lookup, const char *link, struct str path)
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
static void try_debug_root(struct lookup *lookup, struct str path)
{
    do {
        lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s.debug", STR_ARG(path));
        lookup_try_under_roots(lookup, DEBUG_ROOT "%.*s", STR_ARG(path));
    } while (str_eat_prefix(&path, STR("/usr")));
}

Elf *debug_file_find(struct finder *finder, Elf *image, struct str path, struct buffer *found_at)
{
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(image, &checksum);
    struct lookup lookup = {finder, elf_build_id(image), &checksum};
    if (link)
        try_debug_link(&lookup, link, path);
    lookup_try_debug_by_id(&lookup);
    if (lookup.build_id.len)
        try_debug_root(&lookup, path);

    GElf_Shdr header;
    if (!elf_section(image, ".debug_info", &header))
        lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    if (lookup.found)
        buffer_set(found_at, buffer_str(&lookup.path));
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

Elf *debug_file_unpack(Elf *image, struct buffer *bytes)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_section(image, ".gnu_debugdata", &header), NULL);
    if (!data || !unpack_xz((struct str){data->d_buf, data->d_size}, bytes))
        return NULL;
    return elf_memory(bytes->data, bytes->len);
}

/*
 * Fedora's entries in .build-id are symbolic links, and a relative link starts where they lead.
 * realpath() would resolve /proc/PID/root too, and so leave a container.
 */
static void try_beside(struct lookup *lookup, struct str file, const char *link)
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

Elf *debug_file_find_shared(struct finder *finder, const char *link, struct str build_id,
                            struct str path, struct str found_at)
{
    struct lookup lookup = {finder, build_id};
    if (link[0] == '/') {
        lookup_try_under_roots(&lookup, "%s", link);
    } else {
        try_beside(&lookup, found_at, link);

        /* What was found may be a copy in a cache, far from where it was installed. */
        struct str folder = folder_of(path);
        lookup_try_under_roots(&lookup, "%.*s%s", STR_ARG(folder), link);
        lookup_try_under_roots(&lookup, DEBUG_ROOT "%.*s%s", STR_ARG(folder), link);
    }
    lookup_try_debug_by_id(&lookup);
    lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    return lookup_finish(&lookup);
}
