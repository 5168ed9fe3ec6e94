#include "collapse/native/symbols/jit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "common/io/lines.h"
#include "common/io/process.h"
#include "common/io/source.h"
#include "common/profile/clock.h"

/* A runtime is known by the start of the name of a file that it maps. */
static const struct {
    const char *files;
    const char *advice;
} runtimes[] = {
    [RUNTIME_UNKNOWN] = {""},
    [RUNTIME_NODE] = {"node libnode.", "run node with --perf-basic-prof"},
    [RUNTIME_JVM] = {"libjvm.",
                     "run java 17 or later with -XX:+PreserveFramePointer "
                     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or jcmd PID "
                     "Compiler.perfmap while it runs"},
    [RUNTIME_PYTHON] = {"python libpython"},
    [RUNTIME_DOTNET] = {"libcoreclr.",
                        "run dotnet with DOTNET_PerfMapEnabled=1 in its environment"},
    [RUNTIME_ERLANG] = {"beam.smp", "run erl with +JPperf true"},
};

const char *jit_advice(enum runtime runtime)
{
    return runtimes[runtime].advice;
}

void jit_note_mapping(struct recorded_process *process, const struct recorded_file *file)
{
    if (jit_dump_is_path(file->path))
        process->jit_dump = file;
    struct str name = str_basename(file->path);
    for (enum runtime runtime = 0; runtime < COUNT_OF(runtimes); runtime++) {
        for (struct str files = str_from(runtimes[runtime].files); files.len;) {
            if (str_starts_with(name, str_take_word(&files)))
                process->runtime = runtime;
        }
    }
}

static void close_dump(struct jit *jit)
{
    jit_dump_deinit(&jit->dump);
    elf_end(jit->dump_file);
    jit->dump = (struct jit_dump){0};
    jit->dump_file = NULL;
    jit->path = (struct str){0};
}

void jit_deinit(struct jit *jit)
{
    close_dump(jit);
    buffer_deinit(&jit->map);
    if (jit->watch.folder)
        close(jit->watch.folder);
}

static bool take_number(struct str *line, uint64_t *number)
{
    struct str word = str_take_word(line);
    str_eat_prefix(&word, STR("0x"));
    return str_hex_to_u64(word, number);
}

/* "7fc324005b80 148 JS:*fib /srv/n.js:1:13". The JVM writes "0x" before both numbers. */
void jit_map_parse(struct buffer *text, struct symbol_table *table)
{
    buffer_add_byte(text, '\n');
    for (struct str rest = buffer_str(text); rest.len;) {
        struct str line = lines_take(&rest);
        uint64_t start;
        uint64_t size;
        if (!take_number(&line, &start) || !take_number(&line, &size))
            continue;
        struct str name = str_trim_start(line);
        if (!name.len)
            continue;
        text->data[name.data + name.len - text->data] = '\0';
        array_push(&table->symbols, {start, start + size, name.data});
    }
    symbol_table_index(table);
}

static bool has_mapped(uint32_t pid, uint64_t address)
{
    struct buffer maps = {0};
    search_read(procfs_path(pid, "maps").text, &maps);
    bool is_mapped = false;
    for (struct str rest = buffer_str(&maps); rest.len && !is_mapped;) {
        struct recorded_mapping mapping;
        recorded_mapping_parse(str_take_until(&rest, '\n'), &mapping);
        is_mapped = address - mapping.start < mapping.size;
    }
    buffer_deinit(&maps);
    return is_mapped;
}

/* "23861 (node) S 1 ...". The 20th field after the name counts clock ticks since the boot. */
static uint64_t read_start_time(uint32_t pid)
{
    struct buffer text = {0};
    search_read(procfs_path(pid, "stat").text, &text);
    struct str fields = str_skip(buffer_str(&text), str_find_last_byte(buffer_str(&text), ')'));
    for (int i = 0; i < 20; i++)
        str_take_word(&fields);
    uint64_t ticks = 0;
    str_to_u64(str_take_word(&fields), &ticks);
    buffer_deinit(&text);
    return ticks * (uint64_t)(NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

/* The pid may have been reused, so the process must also have code at the recorded address. */
static void examine_owner(struct jit_owner *owner, uint32_t pid, uint64_t address)
{
    struct process_status status;
    struct stat folder;
    if (!has_mapped(pid, address) || !procfs_read_status(pid, &status) ||
        stat(procfs_path(pid, "").text, &folder) != 0)
        return;
    *owner = (struct jit_owner){true, status.inner_pid, folder.st_uid, read_start_time(pid)};
}

/* A container's /tmp is held open, since a JVM writes its map there only as it exits. */
void jit_follow(struct jit *jit, struct finder *finder, const struct recorded_file *code)
{
    examine_owner(&jit->owner, code->pid, code->start);
    int folder = finder_enter_root(finder, code->pid)
                     ? open(procfs_path(code->pid, "root/tmp").text, O_PATH | O_CLOEXEC)
                     : -1;
    struct buffer path = {0};
    if (folder > 0)
        buffer_printf(&path, "/proc/self/fd/%d", folder);
    buffer_printf(&path, "%s/perf-%" PRIu32 ".map", folder > 0 ? "" : "/tmp",
                  jit->owner.was_running ? jit->owner.inner_pid : code->pid);
    jit->watch =
        (struct jit_watch){arena_copy(&finder->arena, buffer_str(&path)), folder > 0 ? folder : 0};
    buffer_deinit(&path);
}

static uint64_t stamp_of(const char *path)
{
    struct stat info;
    return stat(path, &info) ? 0 : (uint64_t)nanoseconds_of(info.st_mtim) + (uint64_t)info.st_size;
}

bool jit_has_changed(struct jit *jit)
{
    uint64_t stamp = stamp_of(jit->watch.map_path.data);
    if (!stamp && jit->process.jit_dump) {
        struct buffer path = {0};
        buffer_printf(&path, "%s%s", procfs_path(jit->process.pid, "root").text,
                      jit->process.jit_dump->path.data);
        if (!(stamp = stamp_of(buffer_cstr(&path))))
            stamp = stamp_of(jit->process.jit_dump->path.data);
        buffer_deinit(&path);
    }
    if (!stamp || stamp == jit->watch.stamp)
        return false;
    jit->watch.stamp = stamp;
    return true;
}

static int64_t boot_date(void)
{
    return nanoseconds_now(CLOCK_REALTIME) - nanoseconds_now(CLOCK_BOOTTIME);
}

/*
 * The earliest date at which the process can have started, or 0. A recording's times count from its
 * boot, and can be dated in two ways: by the creation of its file, which is too late for a copy,
 * and by this boot, which is too late for a recording of an earlier one. So the earlier date
 * counts.
 */
static int64_t earliest_start(const struct jit *jit)
{
    if (jit->owner.was_running)
        return boot_date() + (int64_t)jit->owner.started_at - NS_PER_SECOND;
    uint64_t time = jit->process.first_mapped_at;
    int64_t date = jit->finder->system->created_at;
    if (date)
        date = (int64_t)((uint64_t)date + time - jit->finder->first_time);
    if (time > (uint64_t)nanoseconds_now(CLOCK_BOOTTIME))
        return date;

    /* perf's clock may drift from ours by as much as NTP corrects: 1 part in 2,000. */
    int64_t in_this_boot = boot_date() + (int64_t)(time - time / 2000) - NS_PER_SECOND;
    return date && date < in_this_boot ? date : in_this_boot;
}

static bool is_too_old(const struct jit *jit, const struct stat *info)
{
    return nanoseconds_of(info->st_mtim) < earliest_start(jit);
}

/*
 * Pids are reused, and maps and dumps outlive their processes, so a file may be older or newer than
 * its supposed writer. A file that changed after the recording is still believed if the process
 * runs now, or was already running when the recording began in this boot, as a server is.
 */
static enum file_problem check_writer(const struct jit *jit, const struct stat *info)
{
    const struct finder *finder = jit->finder;
    if (finder->search->root && jit->owner.was_running)
        return FILE_IS_FINE;
    if (!finder_is_on_recorded_host(finder))
        return FILE_IS_OF_OTHER_HOST;
    bool is_other = is_too_old(jit, info);
    if (jit->owner.was_running)
        is_other |= info->st_uid != 0 && info->st_uid != jit->owner.user;
    else if (jit->process.first_mapped_at || finder->system->written_at < boot_date())
        is_other |= finder_is_after_recording(finder, info->st_ctim);
    return is_other ? JIT_FILE_IS_OF_OTHER_PROCESS : FILE_IS_FINE;
}

/* A copy under --process-root or --symfs is taken on trust. */
static enum file_problem open_dump(struct jit *jit)
{
    const struct recorded_file *dump = jit->process.jit_dump;
    struct file_lookup lookup = {jit->finder, .takes_data = true};
    if (jit->given) {
        buffer_printf(&lookup.path, "%s%s", jit->given->folder, dump->path.data);
        lookup_try_path(&lookup, buffer_cstr(&lookup.path));
    }
    if (jit->finder->search->root)
        lookup_try_under_root(&lookup, dump->path);

    enum file_problem problem = FILE_IS_FINE;
    if (!lookup.found) {
        lookup.identity = dump->identity.inode ? &dump->identity : NULL;
        image_try_mapped_paths(&lookup, dump);
        problem = lookup.has_met_other_file ? JIT_FILE_IS_OF_OTHER_PROCESS : FILE_IS_MISSING;
        if (lookup.found)
            problem = check_writer(jit, &lookup.info);
    }
    jit->path = dump->path;
    jit->dump_file = lookup_finish(&lookup);
    if (problem) {
        elf_end(jit->dump_file);
        jit->dump_file = NULL;
    }
    return problem;
}

/* Reads FOLDER/tmp/perf-PID.map, and sets `info`. False if there is none. */
static bool read_map_in(struct jit *jit, const char *folder, uint32_t pid, struct stat *info)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/tmp/perf-%" PRIu32 ".map", folder, pid);
    bool is_read =
        stat(buffer_cstr(&path), info) == 0 && search_read(buffer_cstr(&path), &jit->map);
    buffer_deinit(&path);
    return is_read;
}

/* The last line may be only half written. */
static enum file_problem read_followed_map(struct jit *jit)
{
    struct stat info;
    if (stat(jit->watch.map_path.data, &info) != 0 ||
        !search_read(jit->watch.map_path.data, &jit->map))
        return JIT_MAP_IS_MISSING;
    while (jit->map.len && jit->map.data[jit->map.len - 1] != '\n')
        jit->map.len--;
    return check_writer(jit, &info);
}

/* A JIT in a container writes to its own /tmp, under the pid that it has there. */
static enum file_problem read_map(struct jit *jit)
{
    uint32_t pid = jit->process.pid;
    const char *root = jit->finder->search->root;
    const struct process_root *given = jit->given;
    struct stat info;
    if (given && read_map_in(jit, given->folder, given->inner_pid, &info))
        return !root && is_too_old(jit, &info) ? JIT_FILE_IS_OF_OTHER_PROCESS : FILE_IS_FINE;
    if (root && read_map_in(jit, root, pid, &info))
        return FILE_IS_FINE;
    if (jit_is_followed(jit))
        return read_followed_map(jit);
    if ((jit->owner.was_running &&
         read_map_in(jit, procfs_path(pid, "root").text, jit->owner.inner_pid, &info)) ||
        read_map_in(jit, "", pid, &info))
        return check_writer(jit, &info);
    return JIT_MAP_IS_MISSING;
}

/* V8 holds back up to 2 MB of its dump while it runs, but writes its map line by line. */
enum file_problem jit_load(struct jit *jit, struct finder *finder, const struct recorded_file *code,
                           struct symbol_table *table)
{
    close_dump(jit);
    symbol_table_deinit(table);
    *table = (struct symbol_table){0};
    jit->finder = finder;
    if (!jit_is_followed(jit))
        examine_owner(&jit->owner, code->pid, code->start);
    array_for_each(root, &finder->search->process_roots) {
        if (root->pid == code->pid)
            jit->given = root;
    }

    enum file_problem dump_problem = jit->process.jit_dump ? open_dump(jit) : FILE_IS_FINE;
    if (jit->dump_file) {
        jit_dump_parse(&jit->dump, elf_bytes(jit->dump_file), finder->system->is_clock_monotonic,
                       table);
        if (!jit->dump.is_unfinished && !jit->dump.is_damaged && !jit_is_followed(jit))
            return FILE_IS_FINE;
    }
    enum file_problem map_problem = read_map(jit);
    if (map_problem)
        return jit->process.jit_dump ? dump_problem : map_problem;

    close_dump(jit);
    table->symbols.count = 0;
    jit_map_parse(&jit->map, table);
    return FILE_IS_FINE;
}
