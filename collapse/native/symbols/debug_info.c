/*
 * dwarf_getscopes() walks a whole unit for each address, and needs .debug_aranges, which clang
 * leaves out. So each scope that is hit gets a sorted list of the scopes directly inside it.
 */
#include "collapse/native/symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

/* DW_LANG_C17, which older versions of dwarf.h lack. */
#define LANGUAGE_C17 0x2c

struct scope_range {
    uint64_t start;
    uint64_t end;
    struct dwarf_scope *scope;
    size_t order;
};

/* The whole file, a unit, a function, or a call that was inlined. */
struct dwarf_scope {
    Dwarf_Die die;
    bool is_indexed;
    ARRAY(struct scope_range) inside;
};

struct debug_info {
    struct binary *binary;
    Dwarf *dwarf;
    bool wants_lines;
    Elf *shared_file; /* into which dwz has moved what several binaries have in common */
    Dwarf *shared;
    struct dwarf_scope file;
    ARRAY(struct dwarf_scope *) indexed;
    ARRAY(Dwarf_Die) unvisited;
    struct arena arena;
};

/* The linker leaves the functions that it has discarded at address 0. */
static void add_scope(struct debug_info *info, struct dwarf_scope *outer, Dwarf_Die *die)
{
    struct dwarf_scope *scope = NULL;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (!start || start >= end)
            continue;
        if (!scope) {
            scope = arena_new(&info->arena, sizeof *scope);
            scope->die = *die;
        }
        array_push(&outer->inside, {start, end, scope, outer->inside.count});
    }
}

/* Of units that have the same template instance, the linker keeps the first, so that sorts last. */
static int by_start(const void *left, const void *right)
{
    const struct scope_range *a = left;
    const struct scope_range *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (a->order < b->order) - (a->order > b->order);
}

static void finish_index(struct debug_info *info, struct dwarf_scope *scope)
{
    array_sort(&scope->inside, by_start);
    scope->is_indexed = true;
    array_push(&info->indexed, scope);
}

/* A function may be defined in a namespace, or in a class that is local to another function. */
static bool may_hold(int tag, int wanted)
{
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        return true;
    return wanted == DW_TAG_subprogram &&
           (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
            tag == DW_TAG_enumeration_type);
}

static void index_scope(struct debug_info *info, struct dwarf_scope *scope, int wanted)
{
    array_push(&info->unvisited, scope->die);
    while (info->unvisited.count) {
        Dwarf_Die die = info->unvisited.items[--info->unvisited.count];
        for (int ended = dwarf_child(&die, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag == wanted)
                add_scope(info, scope, &die);
            if (may_hold(tag, wanted) && dwarf_haschildren(&die) > 0)
                array_push(&info->unvisited, die);
        }
    }
    finish_index(info, scope);
}

static struct dwarf_scope *scope_at(const struct dwarf_scope *outer, uint64_t address)
{
    size_t low = 0;
    for (size_t high = outer->inside.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (outer->inside.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct scope_range *range = low ? &outer->inside.items[low - 1] : NULL;
    return range && address < range->end ? range->scope : NULL;
}

static struct dwarf_scope *descend(struct debug_info *info, struct dwarf_scope *outer, int tag,
                                   uint64_t address)
{
    if (!outer->is_indexed)
        index_scope(info, outer, tag);
    return scope_at(outer, address);
}

/* libdw unpacks every compressed section that it knows, unless the section seems to be empty. */
static void hide_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section(elf, name, &header);
    header.sh_type = SHT_NOBITS;
    if (section)
        gelf_update_shdr(section, &header);
}

static Dwarf *open_dwarf(struct binary *binary, Elf *elf, bool wants_lines)
{
    static const char *const unused[] = {".debug_aranges", ".debug_loc",   ".debug_loclists",
                                         ".debug_macinfo", ".debug_macro", ".debug_pubnames"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        hide_section(elf, unused[i]);
    if (!wants_lines)
        hide_section(elf, ".debug_line");
    return binary_open_dwarf(binary, elf);
}

/* Left to itself, libdw takes whatever file it finds at the path, of any build. */
static bool open_shared(struct debug_info *info, struct binary *binary)
{
    const char *link;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id);
    if (size <= 0)
        return true;
    info->shared_file = binary_find_dwz_file(binary, link, (struct str){id, (size_t)size});
    info->shared = open_dwarf(binary, info->shared_file, info->wants_lines);
    dwarf_setalt(info->dwarf, info->shared);
    return info->shared;
}

struct debug_info *debug_info_open(struct binary *binary, bool wants_lines)
{
    Dwarf *dwarf = open_dwarf(binary, binary->debug, wants_lines);
    if (!dwarf && !(dwarf = open_dwarf(binary, binary->image, wants_lines)))
        return NULL;

    struct debug_info *info = memory_new(1, sizeof *info);
    info->binary = binary;
    info->dwarf = dwarf;
    info->wants_lines = wants_lines;
    if (!open_shared(info, binary)) {
        binary->lacks_shared_debug_file = true;
        debug_info_close(info);
        return NULL;
    }
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);)
        add_scope(info, &info->file, &die);
    finish_index(info, &info->file);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    array_for_each(scope, &info->indexed)
        array_deinit(&(*scope)->inside);
    array_deinit(&info->indexed);
    array_deinit(&info->unvisited);
    arena_deinit(&info->arena);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    elf_end(info->shared_file);
    free(info);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static bool has_plain_names(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == LANGUAGE_C17;
}

/* A static C++ function has no linkage name, and its plain name lacks the class and namespace. */
static const char *function_name(struct dwarf_scope *function, bool takes_plain_name)
{
    const char *name = text_of(&function->die, DW_AT_linkage_name);
    if (!name)
        name = text_of(&function->die, DW_AT_MIPS_linkage_name);
    return name || !takes_plain_name ? name : text_of(&function->die, DW_AT_name);
}

static void locate_call(struct source_frame *caller, Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
        caller->file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
    caller->line = number_of(call, DW_AT_call_line);
    caller->folder = text_of(unit, DW_AT_comp_dir);
}

static void locate_address(struct source_frame *frame, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number;
    if (!line || dwarf_lineno(line, &number) != 0)
        return;
    frame->file = dwarf_linesrc(line, NULL, NULL);
    frame->line = (uint64_t)number;
    frame->folder = text_of(unit, DW_AT_comp_dir);
}

/* With -gsplit-dwarf, the binary's unit has the lines, and one in a .dwo file the functions. */
static void follow_split(struct debug_info *info, struct dwarf_scope *unit)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return;
    if (split.cu)
        unit->die = split;
    else
        info->binary->lacks_split_unit = true;
}

void debug_info_find(struct debug_info *info, uint64_t address, source_frame_list *frames)
{
    frames->count = 0;
    struct dwarf_scope *unit = scope_at(&info->file, address);
    if (!unit)
        return;
    if (!unit->is_indexed)
        follow_split(info, unit);

    struct dwarf_scope *scope = descend(info, unit, DW_TAG_subprogram, address);
    array_push(frames, {scope ? function_name(scope, has_plain_names(&unit->die)) : NULL});
    while (scope && (scope = descend(info, scope, DW_TAG_inlined_subroutine, address))) {
        const char *name = function_name(scope, true);
        if (!name)
            continue;
        if (info->wants_lines)
            locate_call(&array_last(frames), &unit->die, &scope->die);
        array_push(frames, {name});
    }
    if (info->wants_lines)
        locate_address(&array_last(frames), &unit->die, address);
}
