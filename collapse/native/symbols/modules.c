#include "collapse/native/symbols/modules.h"

#include <inttypes.h>
#include <time.h>

#include "collapse/native/symbols/elf_symbols.h"
#include "common/io/source.h"

/* After reading a JIT's file, we leave it alone for this many times as long. */
#define PAUSE_PER_READ 100

/* The version of a file that was written over before we could open it. */
#define OVERWRITTEN 1

void modules_init(struct modules *modules, const struct symbol_search *search,
                  const struct recorded_system *system)
{
    *modules = (struct modules){.finder = {search, system}, .kernel.finder = &modules->finder};
}

void modules_deinit(struct modules *modules)
{
    array_for_each(item, &modules->all.values) {
        struct module *module = *item;
        debug_info_close(module->debug_info);
        symbol_table_deinit(&module->own_symbols);
        jit_deinit(&module->jit);
        binary_close(&module->binary);
    }
    memo_deinit(&modules->all);
    kernel_deinit(&modules->kernel);
    finder_deinit(&modules->finder);
    buffer_deinit(&modules->scratch);
    arena_deinit(&modules->arena);
}

static bool is_anonymous(struct str path)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
        "[stack", "[heap]",    "[anon",          "/memfd:doublemapper"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (str_starts_with(path, str_from(prefixes[i])))
            return true;
    }
    return false;
}

static enum module_kind kind_of(const struct recorded_mapping *mapping)
{
    struct str path = mapping->path;
    if (mapping->kind == MAPPING_KSYMBOL)
        return MODULE_GENERATED;
    if (mapping->kind == MAPPING_KERNEL)
        return str_starts_with(path, STR(KERNEL_NAME)) ? MODULE_KERNEL : MODULE_LOADABLE;
    if (is_anonymous(path))
        return mapping->is_executable ? MODULE_JIT : MODULE_MEMORY;
    if (str_equal(path, STR("[vdso]")))
        return MODULE_VDSO;
    return str_first(path) == '/' ? MODULE_FILE : MODULE_MEMORY;
}

static void print_name(struct buffer *name, enum module_kind kind,
                       const struct recorded_mapping *mapping)
{
    if (kind == MODULE_JIT)
        buffer_printf(name, "/tmp/perf-%" PRIu32 ".map", mapping->pid);
    else
        buffer_add(name, kind == MODULE_KERNEL ? STR(KERNEL_NAME) : mapping->path);
}

static bool is_in_32_bits(uint64_t address)
{
    return address <= UINT32_MAX;
}

/* Beside the name and the build id, what tells two modules apart. */
static uint64_t discriminator(enum module_kind kind, const struct recorded_mapping *mapping)
{
    if (kind == MODULE_LOADABLE || kind == MODULE_GENERATED)
        return mapping->start;
    return kind == MODULE_VDSO && is_in_32_bits(mapping->start);
}

/* The kernel's mapping is named "[kernel.kallsyms]_text", and its offset is `_text`'s address. */
static void set_kernel(struct modules *modules, struct module *module,
                       const struct recorded_mapping *mapping)
{
    struct kernel *kernel = &modules->kernel;
    kernel->build_id = module->file.build_id;
    kernel->reference = arena_copy(&modules->arena, str_skip(mapping->path, strlen(KERNEL_NAME)));
    kernel->reference_address = mapping->file_offset;
    kernel->end = module->file.end;
    modules->core = module;
}

static struct module *create(struct modules *modules, enum module_kind kind, struct str name,
                             const struct recorded_mapping *mapping)
{
    struct module *module = arena_new(&modules->arena, sizeof *module);
    *module = (struct module){
        .id = (uint32_t)modules->all.values.count - 1,
        .kind = kind,
        .name = arena_copy(&modules->arena, name),
        .file = {.build_id = arena_copy(&modules->arena, mapping->build_id),
                 .identity = mapping->file,
                 .pid = mapping->pid,
                 .start = mapping->start,
                 .end = mapping->start + mapping->size},
    };
    module->file.path = module->name;
    if (kind == MODULE_KERNEL)
        set_kernel(modules, module, mapping);
    return module;
}

/* `cp` over a file keeps its inode, so only its date tells one version from the next. */
static uint64_t version_of_live_file(const struct recorded_mapping *mapping)
{
    struct buffer path = {0};
    buffer_set(&path, mapping->path);
    struct stat info;
    bool is_known = stat(buffer_cstr(&path), &info) == 0 && info.st_ino == mapping->file.inode;
    buffer_deinit(&path);
    if (!is_known)
        return 0;
    int64_t age = nanoseconds_now(CLOCK_REALTIME) - nanoseconds_of(info.st_mtim);
    int64_t age_of_mapping = nanoseconds_now(CLOCK_MONOTONIC) - (int64_t)mapping->time;
    bool is_newer = mapping->time && age >= 0 && age < age_of_mapping;
    return is_newer ? OVERWRITTEN : (uint64_t)nanoseconds_of(info.st_mtim);
}

/* The process's container may soon end, and its files may be replaced. */
static void open_early(struct modules *modules, struct module *module, uint32_t pid)
{
    if (module->kind == MODULE_JIT && !jit_is_followed(&module->jit))
        jit_follow(&module->jit, &modules->finder, &module->file);
    if (module->kind != MODULE_FILE || module->binary.image || module->is_loaded)
        return;
    finder_enter_root(&modules->finder, pid);
    module->problem = image_open(&module->binary, &modules->kernel, &module->file);
}

struct module *modules_add(struct modules *modules, const struct recorded_mapping *mapping)
{
    enum module_kind kind = kind_of(mapping);
    bool is_live = modules->finder.system->is_live && mapping->is_executable;
    uint64_t version = is_live && mapping->file.inode ? version_of_live_file(mapping) : 0;
    uint64_t traits[] = {kind, discriminator(kind, mapping), mapping->build_id.len, version};

    if (!modules->finder.first_time)
        modules->finder.first_time = mapping->time;

    struct buffer *key = &modules->scratch;
    buffer_set(key, KEY_OF(traits));
    buffer_add(key, mapping->build_id);
    if (kind == MODULE_FILE)
        buffer_add(key, KEY_OF(mapping->file));
    size_t name_start = key->len;
    print_name(key, kind, mapping);

    bool is_new;
    struct module **known = memo_get(&modules->all, buffer_str(key), &is_new);
    if (is_new)
        *known = create(modules, kind, str_skip(buffer_str(key), name_start), mapping);
    struct module *module = *known;
    module->file.is_executable |= mapping->is_executable;
    if (kind == MODULE_FILE)
        jit_note_mapping(finder_process(&modules->finder, mapping->pid, mapping->time),
                         &module->file);
    if (version == OVERWRITTEN)
        module->problem = FILE_WAS_REPLACED;
    else if (is_live)
        open_early(modules, module, mapping->pid);
    return module;
}

struct str module_label(const struct module *module)
{
    if (!module)
        return STR("[unknown]");
    if (module->kind == MODULE_GENERATED)
        return STR(KERNEL_NAME);
    struct str name = module->name;
    str_eat_suffix(&name, STR(" (deleted)"));
    return name;
}

static struct symbol_table *load_binary(struct module *module)
{
    if (!module->binary.image && module->problem)
        return NULL;
    elf_symbols_load(&module->binary, &module->own_symbols);
    return &module->own_symbols;
}

static struct symbol_table *load_vdso(struct modules *modules, struct module *module)
{
    bool is_foreign = is_in_32_bits(module->file.start);
    build_id_list listed =
        recorded_system_ids(modules->finder.system, is_foreign ? STR("[vdso32]") : module->name);
    bool is_same_kernel = !is_foreign && !search_is_elsewhere(modules->finder.search) &&
                          kernel_is_running(&modules->kernel);
    binary_open_vdso(&module->binary, &modules->finder,
                     listed.count ? listed.items[0] : module->file.build_id, is_same_kernel);
    module->problem = module->binary.image ? FILE_IS_FINE : FILE_IS_MISSING;
    return load_binary(module);
}

/* Containers of one image see its files on different devices, but with the same inodes. */
static bool shares_path(const struct modules *modules, const struct module *module)
{
    array_for_each(other, &modules->all.values) {
        if ((*other)->file.identity.inode != module->file.identity.inode &&
            str_equal((*other)->name, module->name))
            return true;
    }
    return false;
}

static struct symbol_table *load_file(struct modules *modules, struct module *module)
{
    struct recorded_file *file = &module->file;
    file->listed_ids = recorded_system_ids(modules->finder.system, module->name);
    file->shares_path = file->listed_ids.count && shares_path(modules, module);
    if (!module->binary.image && module->problem != FILE_WAS_REPLACED)
        module->problem = image_open(&module->binary, &modules->kernel, file);
    return load_binary(module);
}

static struct symbol_table *load_jit(struct modules *modules, struct module *module)
{
    struct finder *finder = &modules->finder;
    module->jit.process = *finder_process(finder, module->file.pid, 0);
    if (!finder->first_time)
        finder->first_time = modules->now;
    module->problem = jit_load(&module->jit, finder, &module->file, &module->own_symbols);
    return module->problem ? NULL : &module->own_symbols;
}

static struct symbol_table *load_core(struct modules *modules, struct module *module)
{
    kernel_open_image(&modules->kernel, &module->binary);
    uint64_t linked;
    if (elf_symbols_find(&module->binary, modules->kernel.reference, &linked)) {
        module->shift = linked - modules->kernel.reference_address;
        return load_binary(module);
    }

    struct kernel_symbols *list = kernel_core(&modules->kernel);
    if (!list)
        return NULL;
    module->shift = list->shift;
    return &list->kallsyms.core;
}

static struct symbol_table *load_symbols(struct modules *modules, struct module *module)
{
    switch (module->kind) {
    case MODULE_FILE:
        return load_file(modules, module);
    case MODULE_VDSO:
        return load_vdso(modules, module);
    case MODULE_JIT:
        return load_jit(modules, module);
    case MODULE_KERNEL:
        return load_core(modules, module);
    case MODULE_LOADABLE:
        return kernel_module(&modules->kernel, module->name, module->file.start, module->file.end);
    case MODULE_GENERATED:
        array_push(&module->own_symbols.symbols,
                   {module->file.start, module->file.end, module->name.data});
        symbol_table_index(&module->own_symbols);
        break;
    case MODULE_MEMORY:
        break;
    }
    return &module->own_symbols;
}

/*
 * A JIT that keeps its writable and executable views apart has its code in a file, which is not
 * ELF and has mostly been deleted. Returns the module of the process's generated code, or NULL.
 */
static struct module *find_generated(struct modules *modules, struct module *module)
{
    const struct recorded_file *file = &module->file;
    if (module->binary.image || !file->is_executable)
        return NULL;
    bool is_memory = str_starts_with(file->path, STR("/memfd:")) ||
                     str_starts_with(file->path, STR("/dev/shm/"));
    bool is_scratch = !module->problem || str_ends_with(file->path, STR(" (deleted)"));
    if (is_memory)
        module->problem = FILE_IS_FINE; /* any note is about the JIT's files */
    else if (!is_scratch || !finder_process(&modules->finder, file->pid, 0)->jit_dump)
        return NULL;
    return modules_add(modules, &(struct recorded_mapping){.pid = file->pid,
                                                           .start = file->start,
                                                           .is_executable = true,
                                                           .path = STR("//anon")});
}

/* A file that was read after a sample was taken has all that the JIT had written by then. */
static void catch_up(struct modules *modules, struct module *module)
{
    int64_t start = nanoseconds_now(CLOCK_MONOTONIC);
    module->jit.process = *finder_process(&modules->finder, module->file.pid, 0);
    if (jit_has_changed(&module->jit) || !module->is_loaded)
        module->symbols = load_jit(modules, module);
    module->is_loaded = true;
    int64_t cost = nanoseconds_now(CLOCK_MONOTONIC) - start;
    module->jit.watch.next_look = (uint64_t)(start + cost * PAUSE_PER_READ);
}

void modules_catch_up(struct modules *modules)
{
    array_for_each(module, &modules->all.values) {
        if ((*module)->is_loaded && jit_is_followed(&(*module)->jit))
            catch_up(modules, *module);
    }
}

static void load_first_time(struct modules *modules, struct module *module)
{
    module->symbols = load_symbols(modules, module);
    module->is_loaded = true;
    if (module->kind == MODULE_FILE)
        module->generated = find_generated(modules, module);
}

/* This runs for every address, and nearly always has nothing to do. */
static inline void module_load(struct modules *modules, struct module *module)
{
    if (jit_is_followed(&module->jit) && modules->now > module->jit.watch.next_look)
        catch_up(modules, module);
    if (!module->is_loaded)
        load_first_time(modules, module);
}

struct module *modules_at(struct modules *modules, const struct mapping *mapping, uint64_t address,
                          uint64_t *place)
{
    struct module *module = mapping->module;
    module_load(modules, module);
    if (module->generated && module_symbol(modules, module->generated, address)) {
        module->problem = FILE_IS_FINE;
        module = module->generated;
    }
    *place = module_has_offsets(module) ? mapping_place(mapping, address) : address;
    return module;
}

bool module_address(const struct module *module, uint64_t place, uint64_t *address)
{
    *address = place + module->shift;
    return !module_has_offsets(module) || binary_address_of(&module->binary, place, address);
}

uint32_t module_symbol(struct modules *modules, struct module *module, uint64_t place)
{
    module_load(modules, module);
    uint64_t address;
    if (!module->symbols || !module_address(module, place, &address))
        return NO_SYMBOL;
    if (module->jit.dump_file)
        return jit_dump_find(&module->jit.dump, module->symbols, address, modules->now);
    return symbol_table_find(module->symbols, address);
}

void module_source(struct module *module, uint64_t place, bool wants_lines,
                   source_frame_list *frames)
{
    frames->count = 0;
    uint64_t address;
    if (module->symbols != &module->own_symbols || !module_address(module, place, &address))
        return;
    if (!module->has_opened_debug_info)
        module->debug_info = debug_info_open(&module->binary, wants_lines);
    module->has_opened_debug_info = true;
    if (module->debug_info)
        debug_info_find(module->debug_info, address, frames);
}
