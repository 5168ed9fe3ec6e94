#include "collapse/native/symbols/kernel.h"

#include <elf.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/cursor.h"
#include "common/io/lines.h"

#define READ_SIZE ((size_t)64 << 10)

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    arena_deinit(&kallsyms->names);
    symbol_table_deinit(&kallsyms->core);
    array_for_each(module, &kallsyms->modules.values)
        symbol_table_deinit(module);
    memo_deinit(&kallsyms->modules);
    *kallsyms = (struct kallsyms){0};
}

static struct symbol_table *table_for(struct kallsyms *kallsyms, struct str module)
{
    if (!str_eat_prefix(&module, STR("[")) || !str_eat_suffix(&module, STR("]")))
        return &kallsyms->core;
    bool is_new;
    return memo_get(&kallsyms->modules, module, &is_new);
}

static bool is_code_or_data(char type)
{
    char lower = (char)(type | 0x20);
    return lower == 't' || lower == 'w' || lower == 'd' || lower == 'b';
}

/* "ffffffffc0a01230 t xfs_iget\t[xfs]" */
static void parse_line(struct kallsyms *kallsyms, struct str line)
{
    uint64_t address;
    if (!str_hex_to_u64(str_take_until(&line, ' '), &address) || !address)
        return;
    char type = str_first(line);
    line = str_skip(line, strlen("t "));
    size_t name_end = str_last(line) == ']' ? str_find_last_byte(line, '[') : line.len;
    struct str name = str_trim_end(str_head(line, name_end));
    if (!is_code_or_data(type) || !name.len || name.data[0] == '$')
        return;

    struct symbol_table *table = table_for(kallsyms, str_skip(line, name_end));
    array_push(&table->symbols, {address, address, arena_copy(&kallsyms->names, name).data});
}

static bool is_in_line(char c)
{
    return c != '\n';
}

/* Only the names are kept, which are about half of the text. */
void kallsyms_read(struct kallsyms *kallsyms, int fd)
{
    struct buffer text = {0};
    for (ssize_t got; (got = read(fd, buffer_reserve(&text, READ_SIZE), READ_SIZE)) > 0;) {
        text.len += (size_t)got;
        struct str rest = buffer_str(&text);
        struct str unended = str_take_last_while(&rest, is_in_line);
        while (rest.len)
            parse_line(kallsyms, lines_take(&rest));
        memmove(text.data, unended.data, unended.len);
        text.len = unended.len;
    }
    parse_line(kallsyms, str_trim(buffer_str(&text)));
    buffer_deinit(&text);

    symbol_table_index_unsized(&kallsyms->core);
    array_for_each(module, &kallsyms->modules.values)
        symbol_table_index_unsized(module);
}

void kernel_deinit(struct kernel *kernel)
{
    kallsyms_deinit(&kernel->saved.kallsyms);
    kallsyms_deinit(&kernel->live.kallsyms);
}

static struct str recorded_build_id(const struct kernel *kernel)
{
    return kernel->build_id.len ? kernel->build_id : kernel->finder->system->kernel_build_id;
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

struct str kernel_running_build_id(struct buffer *notes)
{
    search_read("/sys/kernel/notes", notes);
    return find_build_id(buffer_str(notes));
}

void kernel_try_usual_paths(struct file_lookup *lookup, struct str release)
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
    struct file_lookup lookup = {kernel->finder, recorded_build_id(kernel)};
    if (search->kallsyms || !lookup.build_id.len || !kernel->reference_address)
        return;
    struct str path = kernel->finder->system->kernel_path;
    lookup_try_cache(&lookup, "/elf");
    lookup_try_cache(&lookup, "");
    lookup_try_under_roots(&lookup, "%.*s", STR_ARG(path));
    kernel_try_usual_paths(&lookup, kernel->finder->system->release);
    lookup_try_debug_by_id(&lookup);
    if (search->uses_debuginfod && !lookup.found && !kernel_core(kernel))
        lookup_try_download(&lookup, DEBUGINFOD_DEBUG_FILE);
    binary_init(binary, &lookup, path);
}

/* Finds what to add to a recorded address to get the table's. False if it lacks the reference. */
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
    struct str running = kernel_running_build_id(&notes);
    bool has_ids = recorded.len && running.len;
    bool ids_match = build_ids_match(recorded, running);
    buffer_deinit(&notes);
    if (has_ids)
        return ids_match;
    if (!kernel->finder->system->release.len)
        return kernel->reference_address && has_recorded_addresses(kernel);

    struct utsname own;
    return uname(&own) == 0 && str_equal(kernel->finder->system->release, str_from(own.release));
}

/* A cached list may be of any boot, so it is no use without a reference address. */
static struct kernel_symbols *saved_list(struct kernel *kernel)
{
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

/* NULL unless this kernel is the recorded one, and the user has named no other symbols. */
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
    struct symbol_table *table = list ? memo_find(&list->kallsyms.modules, name) : NULL;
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
