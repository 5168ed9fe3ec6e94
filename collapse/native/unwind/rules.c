#include "collapse/native/unwind/rules.h"

#include <dwarf.h>
#include <endian.h>

/* The size of a PLT entry on x86, and of the header before the first. */
#define STUB_SIZE 16

#define SECTION_NAMES "\0.eh_frame"

/* libdw reads tables only from an ELF file. This is the least that can hold a JIT's table. */
struct minimal_elf {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3]; /* none, the names, and the table */
    char names[sizeof SECTION_NAMES];
    _Alignas(uint64_t) char table[];
};

const struct rule no_caller = {.is_outermost = true};

/* It ends a chain too, but that chain is whole. */
static const struct rule first_frame = {.is_outermost = true};

void rules_deinit(struct rules *rules)
{
    array_for_each(tables, &rules->tables) {
        dwarf_cfi_end(tables->eh_frame);
        dwarf_end(tables->dwarf);
    }
    array_deinit(&rules->tables);
    array_for_each(table, &rules->jit_tables.values) {
        dwarf_cfi_end(table->eh_frame);
        elf_end(table->elf);
    }
    memo_deinit(&rules->jit_tables);
    memo_deinit(&rules->by_place);
    memo_deinit(&rules->distinct);
    buffer_deinit(&rules->key);
    arena_deinit(&rules->arena);
}

static void add_saved(struct rule *rule, uint8_t target, int32_t offset)
{
    rule->assignments[rule->count++] =
        (struct assignment){target, CFA, .reads_memory = true, .offset = offset};
}

void rule_at_entry(struct rule *rule, const struct architecture *architecture)
{
    int32_t pushed = architecture->has_link_register ? 0 : architecture->word_size;
    *rule = (struct rule){{CFA, architecture->sp, .offset = pushed}, architecture->return_address};
    if (pushed)
        add_saved(rule, architecture->return_address, -pushed);
}

void rule_by_frame_pointer(struct rule *rule, const struct architecture *architecture)
{
    int32_t word = architecture->word_size;
    *rule =
        (struct rule){{CFA, architecture->fp, .offset = 2 * word}, architecture->return_address};
    rule->keeps_frame_pointer = true;
    add_saved(rule, architecture->fp, -2 * word);
    add_saved(rule, architecture->return_address, -word);
}

/*
 * libdw gives every rule as an expression. A plain one lies in memory that is about to be freed, so
 * it becomes a base and an offset. Any other lasts as long as the tables. False if it is unusable.
 */
static bool translate(struct assignment *into, const Dwarf_Op *operations, size_t count)
{
    const Dwarf_Op *first = &operations[0];
    if (count == 1 && (first->atom == DW_OP_bregx || first->atom == DW_OP_regx)) {
        into->base = (uint8_t)first->number;
        into->offset = (int32_t)first->number2;
        into->reads_memory &= first->atom == DW_OP_bregx;
        return first->number < MAX_REGISTERS;
    }
    bool has_offset = count == 2 && operations[1].atom == DW_OP_plus_uconst;
    if (first->atom == DW_OP_call_frame_cfa && (count == 1 || has_offset)) {
        into->base = CFA;
        into->offset = has_offset ? (int32_t)operations[1].number : 0;
        return true;
    }
    into->operations = operations;
    into->operation_count = (uint8_t)count;
    return count <= UINT8_MAX;
}

/* An undefined register keeps its value. An undefined return address marks the outermost frame. */
static void read_register(struct rule *rule, Dwarf_Frame *frame, uint8_t number)
{
    Dwarf_Op room[3];
    Dwarf_Op *operations = room;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0 || !count) {
        rule->is_outermost |= number == rule->return_address && operations;
        return;
    }
    bool is_value = count > 1 && operations[count - 1].atom == DW_OP_stack_value;
    struct assignment assignment = {number, .reads_memory = !is_value};
    if (translate(&assignment, operations, count - is_value))
        rule->assignments[rule->count++] = assignment;
}

/* arm64's tables, and those of a realigned stack, show only that the caller's pointer is saved. */
static bool keeps_frame_pointer(const struct rule *rule, const struct architecture *architecture)
{
    bool is_saved = false;
    for (uint32_t i = 0; i < rule->count; i++)
        is_saved |= rule->assignments[i].target == architecture->fp;
    if (architecture->has_link_register || rule->cfa.operations)
        return is_saved && !rule->is_signal_frame;
    return rule->cfa.base == architecture->fp;
}

static bool read_rule(struct rule *rule, Dwarf_Frame *frame,
                      const struct architecture *architecture)
{
    *rule = (struct rule){.cfa.target = CFA};
    int return_address = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    Dwarf_Op *operations;
    size_t count;
    if ((unsigned)return_address >= architecture->count ||
        dwarf_frame_cfa(frame, &operations, &count) != 0 || !count ||
        !translate(&rule->cfa, operations, count))
        return false;

    rule->return_address = (uint16_t)return_address;
    for (uint8_t number = 0; number < architecture->count; number++)
        read_register(rule, frame, number);
    rule->keeps_frame_pointer = keeps_frame_pointer(rule, architecture);
    return true;
}

/* To open a file's DWARF is to unpack all of it, so first see that it has tables. */
static Dwarf *open_debug_frame(struct binary *binary, Elf *elf)
{
    bool has_tables =
        elf_section(elf, ".debug_frame", NULL) || elf_section(elf, ".zdebug_frame", NULL);
    return has_tables ? binary_open_dwarf(binary, elf) : NULL;
}

/* Asks .eh_frame, and then .debug_frame. The caller frees the frame, which may be NULL. */
static Dwarf_Frame *find_frame(struct rules *rules, struct module *module, uint64_t address,
                               bool *is_go)
{
    array_extend(&rules->tables, module->id + 1);
    struct module_tables *tables = &rules->tables.items[module->id];
    if (!tables->eh_frame && !tables->has_opened_dwarf)
        tables->eh_frame = dwarf_getcfi_elf(module->binary.image);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(tables->eh_frame, address, &frame) == 0)
        return frame;

    if (!tables->has_opened_dwarf &&
        !(tables->dwarf = open_debug_frame(&module->binary, module->binary.image)))
        tables->dwarf = open_debug_frame(&module->binary, module->binary.debug);
    tables->has_opened_dwarf = true;
    *is_go = module->binary.is_go; /* whose C code is in .eh_frame */
    return dwarf_cfi_addrframe(dwarf_getcfi(tables->dwarf), address, &frame) == 0 ? frame : NULL;
}

static const struct rule *store(struct rules *rules, const struct rule *rule)
{
    size_t size = offsetof(struct rule, assignments) + rule->count * sizeof *rule->assignments;
    struct str bytes = {(const char *)rule, size};
    bool is_new;
    const struct rule **stored = memo_get(&rules->distinct, bytes, &is_new);
    if (is_new)
        *stored = memcpy(arena_new(&rules->arena, size), rule, size);
    return *stored;
}

/*
 * A linker may write no tables for the PLT. Only the call has happened there, except in x86's
 * header, and after the push in a lazy entry, which ends at byte 11, or at byte 9 with IBT.
 */
static bool is_at_stub(const struct architecture *architecture, const struct binary *binary,
                       uint64_t address)
{
    uint64_t offset = address - binary->stubs.sh_addr;
    bool has_pushed = offset < STUB_SIZE || offset % STUB_SIZE == 11 || offset % STUB_SIZE == 9;
    return offset < binary->stubs.sh_size && (architecture->has_link_register || !has_pushed);
}

/* Frees the frame, which may be NULL. */
static const struct rule *rule_of_frame(struct rules *rules,
                                        const struct architecture *architecture, Dwarf_Frame *frame,
                                        bool is_go)
{
    struct rule rule;
    bool has_rule = frame && read_rule(&rule, frame, architecture);
    free(frame);
    if (!has_rule)
        return NULL;
    rule.is_go = is_go;
    rule.keeps_frame_pointer |= is_go;
    return store(rules, &rule);
}

static Elf64_Ehdr file_header(const struct architecture *architecture)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                    BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
        .e_machine = architecture->has_link_register ? EM_AARCH64 : EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct minimal_elf, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 3,
        .e_shstrndx = 1,
    };
}

static Elf *wrap(struct arena *arena, const struct architecture *architecture,
                 const struct jit_unwind_table *unwind)
{
    size_t size = sizeof(struct minimal_elf) + unwind->eh_frame.len;
    struct minimal_elf *wrapper = arena_new(arena, size);
    *wrapper = (struct minimal_elf){file_header(architecture), .names = SECTION_NAMES};
    wrapper->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                        .sh_offset = offsetof(struct minimal_elf, names),
                                        .sh_size = sizeof wrapper->names};
    wrapper->sections[2] = (Elf64_Shdr){.sh_name = 1,
                                        .sh_type = SHT_PROGBITS,
                                        .sh_addr = unwind->address,
                                        .sh_offset = offsetof(struct minimal_elf, table),
                                        .sh_size = unwind->eh_frame.len};
    memcpy(wrapper->table, unwind->eh_frame.data, unwind->eh_frame.len);
    return elf_memory((char *)wrapper, size);
}

static const struct rule *make_generated(struct rules *rules,
                                         const struct architecture *architecture,
                                         const struct jit_unwind_table *unwind, uint64_t address)
{
    if (!unwind->eh_frame.len || architecture->word_size != sizeof(Elf64_Addr))
        return NULL;
    buffer_set(&rules->key, KEY_OF(unwind->address));
    buffer_add(&rules->key, unwind->eh_frame);
    bool is_new;
    struct jit_table *table = memo_get(&rules->jit_tables, buffer_str(&rules->key), &is_new);
    if (is_new) {
        table->elf = wrap(&rules->arena, architecture, unwind);
        table->eh_frame = dwarf_getcfi_elf(table->elf);
    }
    Dwarf_Frame *frame = NULL;
    dwarf_cfi_addrframe(table->eh_frame, address - unwind->origin, &frame);
    return rule_of_frame(rules, architecture, frame, false);
}

/*
 * A Go thread's own stack begins at one of these. Before Go 1.21, mcall's frame pointer still leads
 * into the goroutine that it has left, which may be running elsewhere by now.
 */
static bool begins_go_stack(struct rules *rules, struct module *module, uint64_t place)
{
    uint32_t symbol = module_symbol(rules->modules, module, place);
    const char *name = symbol ? symbol_at(module->symbols, symbol)->name : "";
    return strcmp(name, "runtime.mcall") == 0 || strcmp(name, "runtime.mstart.abi0") == 0;
}

static const struct rule *make_rule(struct rules *rules, const struct architecture *architecture,
                                    struct module *module, uint64_t place, uint32_t load)
{
    if (load)
        return make_generated(rules, architecture, &module->jit.dump.loads.items[load - 1].unwind,
                              place);
    uint64_t address;
    if (!binary_address_of(&module->binary, place, &address))
        return module->problem ? &no_caller : NULL;
    if (module->binary.is_go && begins_go_stack(rules, module, place))
        return &first_frame;
    if (!is_at_stub(architecture, &module->binary, address)) {
        bool is_go = false;
        Dwarf_Frame *frame = find_frame(rules, module, address, &is_go);
        return rule_of_frame(rules, architecture, frame, is_go);
    }
    struct rule rule;
    rule_at_entry(&rule, architecture);
    return store(rules, &rule);
}

const struct rule *rules_find(struct rules *rules, const struct architecture *architecture,
                              struct module *module, uint64_t place)
{
    uint32_t load = NO_SYMBOL;
    if (!module_has_offsets(module)) {
        if (!module->jit.dump_file || !(load = module_symbol(rules->modules, module, place)))
            return NULL;
    }
    uint64_t key[] = {place, (uint64_t)load << 32 | module->id};
    bool is_new;
    const struct rule **rule = memo_get(&rules->by_place, KEY_OF(key), &is_new);
    if (is_new)
        *rule = make_rule(rules, architecture, module, place, load);
    return *rule;
}
