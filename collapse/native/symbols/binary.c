#include "collapse/native/symbols/binary.h"

#include <link.h>
#include <sys/auxv.h>
#include <zstd.h>

#include "collapse/native/symbols/debug_file.h"

/* ELFCOMPRESS_ZSTD, which glibc declares from 2.37. */
#define COMPRESSED_BY_ZSTD 2

#define MAX_SECTION ((uint64_t)4 << 30)

static void read_segments(struct binary *binary)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->image, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            array_push(&binary->segments, segment);
    }
}

void binary_init(struct binary *binary, struct lookup *lookup, struct str path)
{
    *binary = (struct binary){lookup->finder, path};
    binary->image = lookup_finish(lookup);
    if (!binary->image)
        return;
    read_segments(binary);
    GElf_Shdr stubs;
    if (elf_section(binary->image, ".plt", &stubs))
        binary->stubs = stubs;

    binary->debug = debug_file_find(lookup->finder, binary->image, path, &binary->debug_path);
    if (!binary->debug)
        binary->debug = debug_file_unpack(binary->image, &binary->debug_copy);
}

/* Its section headers come last. libelf may write to an image, and so gets a copy. */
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
    struct lookup lookup = {finder, build_id};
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

/* libelf knows zstd only from 0.189, and only if it was built with it. libdw takes either view. */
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
