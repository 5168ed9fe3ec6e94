#include "collapse/native/unwind/jit_tables.h"

#include <endian.h>

#define SECTION_NAMES "\0.eh_frame"

/* libdw reads tables only from an ELF file. This is the least that will do. */
struct wrapper {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3]; /* none, the names, and the table */
    char names[sizeof SECTION_NAMES];
    _Alignas(uint64_t) char table[];
};

void jit_tables_deinit(struct jit_tables *tables)
{
    array_for_each(table, &tables->list) {
        dwarf_cfi_end(table->eh_frame);
        elf_end(table->elf);
    }
    array_deinit(&tables->list);
    names_deinit(&tables->keys);
    buffer_deinit(&tables->key);
    arena_deinit(&tables->arena);
}

static Elf64_Ehdr file_header(const struct architecture *architecture)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                    BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
        .e_machine = architecture->has_link_register ? EM_AARCH64 : EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct wrapper, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 3,
        .e_shstrndx = 1,
    };
}

static Elf *wrap(struct arena *arena, const struct architecture *architecture,
                 const struct jit_unwind_table *unwind)
{
    size_t size = sizeof(struct wrapper) + unwind->eh_frame.len;
    struct wrapper *wrapper = arena_new(arena, size);
    *wrapper = (struct wrapper){file_header(architecture), .names = SECTION_NAMES};
    wrapper->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                        .sh_offset = offsetof(struct wrapper, names),
                                        .sh_size = sizeof wrapper->names};
    wrapper->sections[2] = (Elf64_Shdr){.sh_name = 1,
                                        .sh_type = SHT_PROGBITS,
                                        .sh_addr = unwind->address,
                                        .sh_offset = offsetof(struct wrapper, table),
                                        .sh_size = unwind->eh_frame.len};
    memcpy(wrapper->table, unwind->eh_frame.data, unwind->eh_frame.len);
    return elf_memory((char *)wrapper, size);
}

uint32_t jit_tables_open(struct jit_tables *tables, const struct architecture *architecture,
                         const struct jit_unwind_table *unwind)
{
    buffer_set(&tables->key, KEY_OF(unwind->address));
    buffer_add(&tables->key, unwind->eh_frame);
    name_id id = names_intern(&tables->keys, buffer_str(&tables->key));
    if (id == tables->list.count) {
        Elf *elf = wrap(&tables->arena, architecture, unwind);
        array_push(&tables->list, {elf, dwarf_getcfi_elf(elf)});
    }
    return id;
}
