#include "collapse/native/symbols/jit.h"

#include <inttypes.h>

#include "collapse/native/symbols/jit_map.h"

static void close_dump(struct jit *jit)
{
    jit_dump_deinit(&jit->dump);
    elf_end(jit->dump_file);
    *jit = (struct jit){jit->map};
}

void jit_deinit(struct jit *jit)
{
    close_dump(jit);
    buffer_deinit(&jit->map);
}

static bool load_dump(struct jit *jit, struct finder *finder, const struct recorded_system *system,
                      const struct recorded_file *dump, struct symbol_table *table)
{
    jit->dump_path = dump->path;
    jit->dump_file = image_open_data(finder, dump);
    if (!jit->dump_file)
        return false;
    struct str bytes = {0};
    bytes.data = elf_rawfile(jit->dump_file, &bytes.len);
    jit_dump_parse(&jit->dump, bytes, system->is_clock_monotonic, table);
    return true;
}

/* A JIT in a container writes to its own /tmp, under the pid that it has there. */
static bool read_inner_map(struct jit *jit, const struct symbol_search *search,
                           const struct recorded_file *code, struct buffer *path)
{
    uint32_t inner_pid = containers_find_process(search, code->pid, code->start, path);
    buffer_printf(path, "/tmp/perf-%" PRIu32 ".map", inner_pid);
    return inner_pid && search_read(buffer_cstr(path), &jit->map);
}

static bool read_outer_map(struct jit *jit, const struct symbol_search *search,
                           const struct recorded_file *code, struct buffer *path)
{
    search_start_path(search, path);
    buffer_add(path, code->path);
    return search_read(buffer_cstr(path), &jit->map) || search_read(code->path.data, &jit->map);
}

static bool read_map(struct jit *jit, const struct symbol_search *search,
                     const struct recorded_file *code)
{
    struct buffer path = {0};
    bool is_read =
        read_inner_map(jit, search, code, &path) || read_outer_map(jit, search, code, &path);
    buffer_deinit(&path);
    return is_read;
}

/* V8 holds back up to 2 MB of its dump while it runs, but writes its map line by line. */
bool jit_load(struct jit *jit, struct finder *finder, const struct recorded_system *system,
              struct jit_files files, struct symbol_table *table)
{
    bool has_dump = files.dump && load_dump(jit, finder, system, files.dump, table);
    bool is_whole = has_dump && !jit->dump.is_unfinished && !jit->dump.is_damaged;
    if (is_whole || !read_map(jit, finder->search, files.code))
        return has_dump;

    close_dump(jit);
    table->symbols.count = 0;
    jit_map_parse(&jit->map, table);
    return true;
}
