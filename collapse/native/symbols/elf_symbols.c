#include "collapse/native/symbols/elf_symbols.h"

#include "common/base/cursor.h"

#define ARM64_BTI_C 0xd503245f
#define ARM64_BR_X17 0xd61f0220

struct symbol_section {
    Elf *elf;
    GElf_Half machine;
    Elf_Data *entries;  /* NULL if there is no such section */
    struct str strings; /* ends with a NUL */
};

static struct str read_strings(Elf *elf, size_t index)
{
    Elf_Data *data = elf_getdata(elf_getscn(elf, index), NULL);
    struct str strings = data && data->d_buf ? (struct str){data->d_buf, data->d_size} : STR("");
    return str_last(strings) ? STR("") : strings;
}

static struct symbol_section find_symbols(Elf *elf, const char *name)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    Elf_Scn *section = elf_section(elf, name, &header);
    if (!section || !gelf_getehdr(elf, &file))
        return (struct symbol_section){0};
    return (struct symbol_section){elf, file.e_machine, elf_getdata(section, NULL),
                                   read_strings(elf, header.sh_link)};
}

/* NULL if it has none. The name is not read, so that its page need not come into memory. */
static const char *name_of(const struct symbol_section *section, const GElf_Sym *entry)
{
    return entry->st_name && entry->st_name < section->strings.len
               ? section->strings.data + entry->st_name
               : NULL;
}

/* Hand-written assembly has plain labels for functions. */
static bool is_useful_label(Elf *elf, const GElf_Sym *entry, const GElf_Shdr *section)
{
    size_t names;
    int visibility = GELF_ST_VISIBILITY(entry->st_other);
    if (visibility == STV_HIDDEN || visibility == STV_INTERNAL || elf_getshdrstrndx(elf, &names))
        return false;
    const char *name = elf_strptr(elf, names, section->sh_name);
    return name && (strstr(name, "text") || strstr(name, "data"));
}

static bool names_memory(Elf *elf, const GElf_Sym *entry, GElf_Shdr *section)
{
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, entry->st_shndx), section) ||
        !(section->sh_flags & SHF_ALLOC))
        return false;
    int type = GELF_ST_TYPE(entry->st_info);
    if (type == STT_NOTYPE)
        return is_useful_label(elf, entry, section);
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

/* "$x", "$d.12": where code and data alternate on Arm and RISC-V. */
static bool is_mapping_symbol(GElf_Half machine, const char *name)
{
    bool has_them = machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV;
    return has_them && name[0] == '$' && name[1] && strchr("adtx", name[1]);
}

/* Data of no size only marks a place, as Free Pascal's DEBUGSTART does. A function there wins. */
static uint8_t binding_of(const GElf_Sym *entry)
{
    int binding = GELF_ST_BIND(entry->st_info);
    if (binding == STB_WEAK)
        return BINDING_WEAK;
    bool is_mark = GELF_ST_TYPE(entry->st_info) == STT_OBJECT && !entry->st_size;
    return binding == STB_GLOBAL && !is_mark ? BINDING_GLOBAL : BINDING_LOCAL;
}

/* A symbol with no size stays within its section, or `_init` would name the PLT that follows it. */
static bool read_symbol(const struct symbol_section *section, const GElf_Sym *entry,
                        struct symbol *symbol)
{
    const char *name = name_of(section, entry);
    GElf_Shdr home;
    if (!name || !names_memory(section->elf, entry, &home) ||
        is_mapping_symbol(section->machine, name))
        return false;
    bool is_thumb = section->machine == EM_ARM && GELF_ST_TYPE(entry->st_info) == STT_FUNC;
    uint64_t start = is_thumb ? entry->st_value & ~UINT64_C(1) : entry->st_value;
    uint64_t end = entry->st_size ? start + entry->st_size : home.sh_addr + home.sh_size;
    *symbol = (struct symbol){
        start, end, name, binding_of(entry), .may_be_mangled = true, .is_unsized = !entry->st_size};
    return start < end;
}

static int by_start(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Skips a symbol if one of the table's first `known` symbols starts at the same address. */
static void add_symbols(struct symbol_table *table, struct symbol_section section, size_t known)
{
    size_t count = table->symbols.count;
    if (section.entries && !known)
        array_reserve_to_fill(&table->symbols, count + section.entries->d_size / sizeof(Elf64_Sym));
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(section.entries, i, &entry); i++) {
        struct symbol symbol;
        if (read_symbol(&section, &entry, &symbol) &&
            !(known && bsearch(&symbol, table->symbols.items, known, sizeof symbol, by_start)))
            array_push(&table->symbols, symbol);
    }
    if (table->symbols.count > count)
        symbol_table_merge_aliases(table);
}

static bool read_relocation(Elf_Data *relocations, int index, GElf_Rel *relocation)
{
    GElf_Rela with_addend;
    if (!gelf_getrela(relocations, index, &with_addend))
        return gelf_getrel(relocations, index, relocation);
    *relocation = (GElf_Rel){with_addend.r_offset, with_addend.r_info};
    return true;
}

/* A symbol for each of the PLT's slots in the GOT, with the slot's address for its start. */
static symbol_array read_slots(const struct symbol_section *dynamic)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section(dynamic->elf, ".rela.plt", &header);
    if (!section)
        section = elf_section(dynamic->elf, ".rel.plt", &header);
    Elf_Data *relocations = elf_getdata(section, NULL);

    symbol_array slots = {0};
    GElf_Rel relocation;
    for (int i = 0; read_relocation(relocations, i, &relocation); i++) {
        GElf_Sym target;
        const char *name = NULL;
        if (gelf_getsym(dynamic->entries, (int)GELF_R_SYM(relocation.r_info), &target))
            name = name_of(dynamic, &target);
        array_push(&slots, {relocation.r_offset, .name = name ? name : ""});
    }
    array_sort(&slots, by_start);
    return slots;
}

/* One section of a PLT, whose entries are to be added to a table. */
struct stubs {
    struct symbol_table *table;
    const symbol_array *slots;
    uint64_t address;
    struct str code;
};

/* Adds an entry that jumps through the slot at that address, if there is such a slot. */
static void add_stub(const struct stubs *stubs, size_t offset, size_t size, uint64_t slot)
{
    const struct symbol *target = bsearch(&(struct symbol){slot}, stubs->slots->items,
                                          stubs->slots->count, sizeof *target, by_start);
    if (target)
        array_push(&stubs->table->symbols, {stubs->address + offset, stubs->address + offset + size,
                                            target->name, .may_be_mangled = true, .is_stub = true});
}

static uint32_t code_at(const struct stubs *stubs, size_t offset)
{
    return cursor_u32(&(struct cursor){str_skip(stubs->code, offset)});
}

/* Each entry has 16 bytes, and among them "jmp *SLOT(%rip)": ff 25 and a distance of 4 bytes. */
static void decode_x86_64(const struct stubs *stubs)
{
    for (size_t at = 0; at + 6 <= stubs->code.len; at++) {
        if (str_starts_with(str_skip(stubs->code, at), STR("\xff\x25")))
            add_stub(stubs, at / 16 * 16, 16,
                     stubs->address + at + 6 + (uint64_t)(int32_t)code_at(stubs, at + 2));
    }
}

/* "[bti c;] adrp x16, PAGE; ldr x17, [x16, OFFSET]; add x16, x16, OFFSET; [autia1716;] br x17" */
static void decode_arm64(const struct stubs *stubs)
{
    for (size_t at = 0; at < stubs->code.len; at += 4) {
        uint32_t adrp = code_at(stubs, at);
        uint32_t ldr = code_at(stubs, at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        int64_t pages = (int32_t)(adrp >> 5 << 13 | (adrp >> 29 & 3) << 11) >> 11;
        uint64_t page = ((stubs->address + at) / 4096 + (uint64_t)pages) * 4096;
        size_t start = code_at(stubs, at - 4) == ARM64_BTI_C ? at - 4 : at;
        size_t end = code_at(stubs, at + 12) == ARM64_BR_X17 ? at + 16 : at + 20;
        add_stub(stubs, start, end - start, page + (uint64_t)(ldr >> 10 & 0xfff) * 8);
    }
}

/* Takes the entries to be in the order of their slots, if the section's size bears that out. */
static void count_entries(const struct stubs *stubs, size_t header_size, size_t entry_size)
{
    if (stubs->code.len != header_size + stubs->slots->count * entry_size)
        return;
    for (size_t i = 0; i < stubs->slots->count; i++)
        add_stub(stubs, header_size + i * entry_size, entry_size, stubs->slots->items[i].start);
}

static void add_section_of_stubs(struct stubs stubs, const struct symbol_section *dynamic,
                                 const char *name, bool has_header)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_section(dynamic->elf, name, &header), NULL);
    if (!data || !stubs.slots->count)
        return;
    stubs.address = header.sh_addr;
    stubs.code = (struct str){data->d_buf, data->d_size};
    if (dynamic->machine == EM_X86_64)
        decode_x86_64(&stubs);
    else if (dynamic->machine == EM_AARCH64)
        decode_arm64(&stubs);
    else if (dynamic->machine == EM_386)
        count_entries(&stubs, has_header ? 16 : 0, 16);
    else if (dynamic->machine == EM_ARM)
        count_entries(&stubs, 20, 12);
    else if (dynamic->machine == EM_RISCV)
        count_entries(&stubs, 32, 16);
    else if (dynamic->machine == EM_S390)
        count_entries(&stubs, 32, 32);
}

/*
 * PLT entries have no symbols, and each linker lays them out in its own way. So an entry is named
 * by the slot that it jumps through. With x86's IBT, calls go through a second set in .plt.sec.
 */
static void add_stubs(struct symbol_table *table, struct symbol_section dynamic)
{
    symbol_array slots = read_slots(&dynamic);
    array_reserve_exactly(&table->symbols, table->symbols.count + slots.count);
    add_section_of_stubs((struct stubs){table, &slots}, &dynamic, ".plt", true);
    add_section_of_stubs((struct stubs){table, &slots}, &dynamic, ".plt.sec", false);
    array_deinit(&slots);
}

static struct symbol_section find_all_symbols(const struct binary *binary)
{
    struct symbol_section all = find_symbols(binary->debug, ".symtab");
    return all.entries ? all : find_symbols(binary->image, ".symtab");
}

/* MiniDebugInfo leaves out what .dynsym has, and strip may have kept only a part of .symtab. */
void elf_symbols_load(const struct binary *binary, struct symbol_table *table)
{
    struct symbol_section all = find_all_symbols(binary);
    struct symbol_section dynamic = find_symbols(binary->image, ".dynsym");

    add_symbols(table, all, 0);
    if (binary->debug_copy.len)
        add_symbols(table, dynamic, 0);
    else if (!all.entries || all.elf == binary->image)
        add_symbols(table, dynamic, table->symbols.count);
    if (table->symbols.count)
        add_stubs(table, dynamic);
    symbol_table_index(table);
}

bool elf_symbols_find(const struct binary *binary, struct str name, uint64_t *address)
{
    struct symbol_section all = find_all_symbols(binary);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(all.entries, i, &entry); i++) {
        const char *found = name_of(&all, &entry);
        if (found && str_equal(str_from(found), name)) {
            *address = entry.st_value;
            return true;
        }
    }
    return false;
}
