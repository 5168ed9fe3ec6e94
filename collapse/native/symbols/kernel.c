#include "collapse/native/symbols/kernel.h"

#include <elf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/async.h"
#include "common/base/cursor.h"

/* The thread works on copies, and so needs no lock. */
struct early_reading {
    struct async_call call;
    struct kernel kernel;
    struct recorded_system system;
};

/* A list that the thread did not find may yet be found, by a build id that came later. */
static void adopt_list(struct kernel_symbols *own, struct kernel_symbols *copy, bool is_of_use)
{
    if (is_of_use && copy->kallsyms.core.symbols.count)
        *own = *copy;
    else
        kallsyms_deinit(&copy->kallsyms);
}

static void finish_early_reading(struct kernel *kernel)
{
    struct early_reading *early = kernel->early;
    if (!early)
        return;
    async_finish(&early->call);
    bool is_same_kernel = early->kernel.reference.data == kernel->reference.data;
    adopt_list(&kernel->saved, &early->kernel.saved, is_same_kernel);
    adopt_list(&kernel->live, &early->kernel.live, is_same_kernel);
    free(early);
    kernel->early = NULL;
}

static void *read_core(void *kernel)
{
    kernel_core(kernel);
    return NULL;
}

void kernel_read_early(struct kernel *kernel)
{
    if (kernel->early || kernel->saved.is_read || kernel->live.is_read)
        return;
    struct early_reading *early = memory_new(1, sizeof *early);
    *early = (struct early_reading){.kernel = *kernel, .system = *kernel->system};
    early->kernel.system = &early->system;
    async_try_start(&early->call, read_core, &early->kernel);
    kernel->early = early;
}

void kernel_deinit(struct kernel *kernel)
{
    finish_early_reading(kernel);
    kallsyms_deinit(&kernel->saved.kallsyms);
    kallsyms_deinit(&kernel->live.kallsyms);
}

static struct str recorded_build_id(const struct kernel *kernel)
{
    return kernel->build_id.len ? kernel->build_id : kernel->system->kernel_build_id;
}

static struct str take_note_field(struct cursor *cursor, size_t size)
{
    return str_head(cursor_bytes(cursor, (size + 3) / 4 * 4), size);
}

/* /sys/kernel/notes is a bare run of notes, with no ELF file around them for libelf to open. */
static struct str find_build_id(struct str notes)
{
    for (struct cursor cursor = {notes}; cursor.rest.len;) {
        Elf64_Nhdr note;
        cursor_copy(&cursor, &note, sizeof note);
        struct str owner = take_note_field(&cursor, note.n_namesz);
        struct str contents = take_note_field(&cursor, note.n_descsz);
        if (note.n_type == NT_GNU_BUILD_ID && str_equal(owner, STR(ELF_NOTE_GNU "\0")))
            return contents;
    }
    return STR("");
}

static void try_usual_paths(struct lookup *lookup, struct str release)
{
    lookup_try_path(lookup, "vmlinux");
    lookup_try_under_roots(lookup, "/boot/vmlinux");
    lookup_try_under_roots(lookup, "/boot/vmlinux-%.*s", STR_ARG(release));
    lookup_try_under_roots(lookup, DEBUG_ROOT "/boot/vmlinux-%.*s", STR_ARG(release));
    lookup_try_under_roots(lookup, DEBUG_ROOT "/boot/vmlinux-%.*s.debug", STR_ARG(release));
    lookup_try_under_roots(lookup, DEBUG_ROOT "/lib/modules/%.*s/vmlinux", STR_ARG(release));
    lookup_try_under_roots(lookup, "/lib/modules/%.*s/build/vmlinux", STR_ARG(release));
}

/* A vmlinux is up to a gigabyte, so it is downloaded only where no list has the names. */
void kernel_open_image(struct kernel *kernel, struct binary *binary)
{
    const struct symbol_search *search = kernel->finder->search;
    struct lookup lookup = {kernel->finder, recorded_build_id(kernel)};
    if (search->kallsyms || !lookup.build_id.len || !kernel->reference_address)
        return;
    struct str path = kernel->system->kernel_path;
    lookup_try_cache(&lookup, "/elf");
    lookup_try_cache(&lookup, "");
    lookup_try_under_roots(&lookup, "%.*s", STR_ARG(path));
    try_usual_paths(&lookup, kernel->system->release);
    lookup_try_debug_by_id(&lookup);
    if (search->uses_debuginfod && !lookup.found && !kernel_core(kernel))
        lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    binary_init(binary, &lookup, path);
}

/* From a recorded address to the table's. False if it lacks the reference. */
static bool find_shift(const struct kernel *kernel, const struct symbol_table *table,
                       uint64_t *shift)
{
    array_for_each(symbol, &table->symbols) {
        if (str_equal(str_from(symbol->name), kernel->reference)) {
            *shift = symbol->start - kernel->reference_address;
            return true;
        }
    }
    return false;
}

static void read_list(const struct kernel *kernel, struct kernel_symbols *list, const char *path)
{
    int fd = search_open(path);
    if (fd < 0)
        return;
    kallsyms_read(&list->kallsyms, fd);
    close(fd);
    if (kernel->reference_address && !find_shift(kernel, &list->kallsyms.core, &list->shift))
        kallsyms_deinit(&list->kallsyms);
}

static struct kernel_symbols *read_live_list(struct kernel *kernel)
{
    finish_early_reading(kernel);
    if (!kernel->live.is_read)
        read_list(kernel, &kernel->live, "/proc/kallsyms");
    kernel->live.is_read = true;
    return &kernel->live;
}

/* A cut file has no build id or release, only the addresses of `_text` and `_etext` or `_edata`. */
static bool has_recorded_addresses(struct kernel *kernel)
{
    const struct kernel_symbols *list = read_live_list(kernel);
    uint32_t end = symbol_table_find(&list->kallsyms.core, kernel->end);
    return end && !list->shift && symbol_at(&list->kallsyms.core, end)->start == kernel->end;
}

bool kernel_is_running(struct kernel *kernel)
{
    struct str recorded = recorded_build_id(kernel);
    struct buffer notes = {0};
    search_read("/sys/kernel/notes", &notes);
    struct str running = find_build_id(buffer_str(&notes));
    bool has_ids = recorded.len && running.len;
    bool ids_match = build_ids_match(recorded, running);
    buffer_deinit(&notes);
    if (has_ids)
        return ids_match;
    if (!kernel->system->release.len)
        return kernel->reference_address && has_recorded_addresses(kernel);

    struct utsname own;
    return uname(&own) == 0 && str_equal(kernel->system->release, str_from(own.release));
}

/* A cached list may be of any boot, so it is no use without a reference address. */
static struct kernel_symbols *saved_list(struct kernel *kernel)
{
    finish_early_reading(kernel);
    struct kernel_symbols *list = &kernel->saved;
    if (list->is_read)
        return list;
    list->is_read = true;

    struct str build_id = recorded_build_id(kernel);
    if (kernel->finder->search->kallsyms) {
        read_list(kernel, list, kernel->finder->search->kallsyms);
    } else if (build_id.len && kernel->reference_address) {
        struct buffer path = {0};
        search_cache_path(kernel->finder->search, build_id, &path);
        buffer_add(&path, STR("/kallsyms"));
        read_list(kernel, list, buffer_cstr(&path));
        buffer_deinit(&path);
    }
    return list;
}

/* NULL if it is not to be used. */
static struct kernel_symbols *live_list(struct kernel *kernel)
{
    bool is_wanted =
        !search_is_elsewhere(kernel->finder->search) && !kernel->finder->search->kallsyms;
    return is_wanted && kernel_is_running(kernel) ? read_live_list(kernel) : NULL;
}

/* The saved list comes first, since reading /proc/kallsyms is slow. */
struct kernel_symbols *kernel_core(struct kernel *kernel)
{
    struct kernel_symbols *list = saved_list(kernel);
    if (!list->kallsyms.core.symbols.count)
        list = live_list(kernel);
    return list && list->kallsyms.core.symbols.count ? list : NULL;
}

/* Each boot loads modules at other addresses, so only a list of the recorded boot will do. */
static struct symbol_table *module_in(struct kernel_symbols *list, struct str name, uint64_t start,
                                      uint64_t end)
{
    struct symbol_table *table = list ? kallsyms_module(&list->kallsyms, name) : NULL;
    if (!table || list->shift)
        return NULL;
    array_for_each(symbol, &table->symbols) {
        if (symbol->start >= start && symbol->start < end)
            return table;
    }
    return NULL;
}

/* "/lib/modules/6.1.0/kernel/drivers/md/dm-mod.ko.xz" and "[dm_mod]" are both "dm_mod". */
struct symbol_table *kernel_module(struct kernel *kernel, struct str path, uint64_t start,
                                   uint64_t end)
{
    struct str file = str_basename(path);
    str_eat_prefix(&file, STR("["));
    str_eat_suffix(&file, STR("]"));
    struct buffer name = {0};
    buffer_add(&name, str_head(file, str_find(file, STR(".ko"))));
    buffer_replace_byte(&name, '-', '_');

    struct symbol_table *table = module_in(live_list(kernel), buffer_str(&name), start, end);
    if (!table)
        table = module_in(saved_list(kernel), buffer_str(&name), start, end);
    buffer_deinit(&name);
    return table;
}
