#include "collapse/resolve/kernel_files.h"

#include <elfutils/libdwfl.h>
#include <fts.h>

#include "common/base/cursor.h"

#define X86_CALL '\xe8'
#define ARM64_BL 0x25

struct kernel_file {
    struct binary binary;
    struct buffer module;
    Dwfl *relocator; /* of a module */
    struct debug_info *info;
    bool is_opened;
};

struct kernel_function {
    struct kernel_file *file;
    uint64_t value; /* in a module, from the start of the section */
    uint64_t size;  /* 0 for a label in assembly */
    uint32_t section;
    uint32_t namesake; /* 1 + the index of the one before it that has its name, or 0 */
};

void kernel_files_deinit(struct kernel_files *kernel)
{
    for (size_t i = 0; i < kernel->files.count; i++) {
        struct kernel_file *file = kernel->files.items[i];
        debug_info_close(file->info);
        file->binary.debug = NULL; /* the relocator's */
        binary_close(&file->binary);
        dwfl_end(file->relocator);
        buffer_deinit(&file->module);
        free(file);
    }
    array_deinit(&kernel->files);
    array_deinit(&kernel->functions);
    memo_deinit(&kernel->latest);
}

/* A symbol_table is by address and merges aliases, where this needs every name. */
static void add_functions(struct kernel_files *kernel, struct kernel_file *file)
{
    Elf *elf = file->binary.image;
    GElf_Shdr table;
    Elf_Data *entries = elf_getdata(elf_section(elf, ".symtab", &table), NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
        GElf_Shdr home;
        const char *name = elf_strptr(elf, table.sh_link, entry.st_name);
        if (!name || !gelf_getshdr(elf_getscn(elf, entry.st_shndx), &home) ||
            !(home.sh_flags & SHF_EXECINSTR))
            continue;
        bool is_new;
        uint32_t *latest = memo_get(&kernel->latest, str_from(name), &is_new);
        array_push(&kernel->functions,
                   {file, entry.st_value, entry.st_size, entry.st_shndx, *latest});
        *latest = (uint32_t)kernel->functions.count;
    }
}

void kernel_files_add(struct kernel_files *kernel, struct file_lookup *lookup, struct str module)
{
    if (lookup->found) {
        struct kernel_file *file = memory_new(1, sizeof *file);
        file->binary = (struct binary){kernel->finder, .image = lookup->found};
        buffer_set(&file->binary.debug_path, buffer_str(&lookup->path));
        buffer_set(&file->module, module);
        buffer_replace_byte(&file->module, '-', '_');
        array_push(&kernel->files, file);
        add_functions(kernel, file);
        if (!module.len)
            kernel->release = elf_kernel_release(lookup->found);
    }
    lookup_finish(lookup);
}

void kernel_files_add_modules(struct kernel_files *kernel, const char *folder, struct str release)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        struct str module = str_basename(str_from(entry->fts_path));
        str_eat_suffix(&module, STR(".debug"));
        if (!str_eat_suffix(&module, STR(".ko")) || !module.len)
            continue;
        struct file_lookup lookup = {kernel->finder, .release = &release};
        buffer_set(&lookup.path, str_from(entry->fts_path));
        lookup_try_path(&lookup, entry->fts_path);
        kernel_files_add(kernel, &lookup, module);
    }
    if (walk)
        fts_close(walk);
}

/* libdwfl's own search might download files, and debug_info.c has a search already. */
static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)path, (void)link, (void)checksum, (void)found;
    return -1;
}

/* A module is not linked. libdwfl gives its sections addresses, and applies them to its DWARF. */
static void open_debug_info(struct kernel_file *file)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_file,
                                             .section_address = dwfl_offline_section_address};
    file->is_opened = true;
    if (file->module.len) {
        file->relocator = dwfl_begin(&callbacks);
        const char *path = buffer_cstr(&file->binary.debug_path);
        Dwfl_Module *module = dwfl_report_offline(file->relocator, path, path, -1);
        dwfl_report_end(file->relocator, NULL, NULL);
        file->binary.debug = dwarf_getelf(dwfl_module_getdwarf(module, &(Dwarf_Addr){0}));
    }
    if (!file->module.len || file->binary.debug)
        file->info = debug_info_open(&file->binary, true);
}

/* Only direct calls are known, and none where a debug file lacks the code. */
static bool follows_call(Elf *elf, Elf_Scn *section, uint64_t offset)
{
    GElf_Ehdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || offset < 5 || offset > data->d_size || !gelf_getehdr(elf, &header))
        return false;
    const char *next = (const char *)data->d_buf + offset;
    uint32_t last_word = cursor_u32(&(struct cursor){{next - 4, 4}});
    if (header.e_machine == EM_AARCH64)
        return last_word >> 26 == ARM64_BL;
    bool is_near = last_word + (1U << 26) < 1U << 27;
    return (header.e_machine == EM_X86_64 || header.e_machine == EM_386) && next[-5] == X86_CALL &&
           is_near;
}

/* A call may be the last instruction, so that its return address is the function's end. */
static enum placing choose_function(const struct kernel_files *kernel, struct code_offset place,
                                    const struct kernel_function **chosen)
{
    enum placing placing = NO_SUCH_FUNCTION;
    const uint32_t *latest = memo_find(&kernel->latest, place.function);
    for (uint32_t number = latest ? *latest : 0; number;) {
        const struct kernel_function *function = &kernel->functions.items[number - 1];
        number = function->namesake;
        if (place.module.len && !str_equal(place.module, buffer_str(&function->file->module)))
            continue;
        bool fits = !function->size || place.offset <= function->size;
        if (fits && placing == PLACED)
            return SEVERAL_FUNCTIONS;
        if (fits)
            *chosen = function;
        placing = fits || placing == PLACED ? PLACED : PAST_THE_END;
    }
    return placing;
}

enum placing kernel_files_find(struct kernel_files *kernel, struct code_offset place,
                               enum address_kind kind, source_frame_list *frames)
{
    const struct kernel_function *function = NULL;
    enum placing placing = choose_function(kernel, place, &function);
    if (placing != PLACED)
        return kernel->files.count ? placing : NO_KERNEL;
    struct kernel_file *file = function->file;
    if (!file->is_opened)
        open_debug_info(file);
    Elf *elf = file->binary.debug ? file->binary.debug : file->binary.image;
    Elf_Scn *section = elf_getscn(elf, function->section);
    GElf_Shdr header;
    if (!file->info || !gelf_getshdr(section, &header))
        return NO_LINE;

    uint64_t address = function->value + place.offset + (file->module.len ? header.sh_addr : 0);
    bool is_return =
        kind == RETURN_ADDRESS || place.offset == function->size ||
        (kind == EITHER_ADDRESS && follows_call(elf, section, address - header.sh_addr));
    debug_info_find(file->info, address - (is_return && place.offset), frames);
    return frames->count && array_last(frames).file ? PLACED : NO_LINE;
}
