/*
 * A search for one ELF file, by trying one place after another:
 *
 *     struct file_lookup lookup = {finder, build_id};
 *     lookup_try_cache(&lookup, "/elf");
 *     lookup_try_under_roots(&lookup, "/usr/bin/%s", name);
 *     Elf *elf = lookup_finish(&lookup);
 *
 * Once the file is found, further tries do nothing.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "collapse/native/recorded.h"
#include "collapse/native/search.h"
#include "collapse/native/symbols/debuginfod.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* The root of a process that sees other files than we do. */
struct container {
    struct str folder;    /* "/proc/23861/root" */
    struct str host_path; /* "/srv/jail" after a chroot: how /proc/PID/maps starts its paths */
};

enum runtime {
    RUNTIME_UNKNOWN,
    RUNTIME_NODE,
    RUNTIME_JVM,
    RUNTIME_PYTHON,
    RUNTIME_DOTNET,
    RUNTIME_ERLANG,
};

/* What the recording tells of a process, beside its maps. */
struct recorded_process {
    uint32_t pid;
    uint64_t first_mapped_at; /* on the recording's clock; 0 if it ran before the recording began */
    bool has_exited;
    enum runtime runtime;
    const struct recorded_file *jit_dump; /* NULL if it has mapped none */
};

/* What the lookups for one recording share. */
struct finder {
    const struct symbol_search *search;
    const struct recorded_system *system;
    uint64_t first_time; /* of the recording, on its own clock; 0 until a record has one */
    struct debuginfod debuginfod;

    MEMO(struct recorded_process) processes; /* by pid */
    MEMO(struct container) containers;       /* by --process-root's folder, or by root_identity */
    size_t examined_roots;                   /* how many of --process-root are among them */
    size_t examined_processes;
    size_t copied_bytes; /* of files that were read whole */
    struct arena arena;
};

struct file_lookup {
    struct finder *finder;

    /* What the file must have. If none of the four is set, any file will do. */
    struct str build_id;
    const GElf_Word *checksum; /* of a debug link; ignored if there is a build id */
    const struct file_identity *identity;
    const struct str *release; /* of a kernel or a module, which must have DWARF; may be empty */
    bool takes_data;           /* the file need not be ELF */

    Elf *found;
    bool is_in_container;
    struct buffer path; /* of the last try */
    struct stat info;   /* of the last file that was opened, wanted or not */
    bool has_met_other_file;
    bool has_met_data; /* a file that might be the wanted one, but is not ELF */
};

void finder_deinit(struct finder *finder);

/* Finds or adds a process. Any process of a container leads to the files of all the others. */
struct recorded_process *finder_process(struct finder *finder, uint32_t pid, uint64_t time);

/* /proc is not asked about a process that has exited, since its pid may be another's by now. */
void finder_set_exited(struct finder *finder, uint32_t pid, bool has_exited);

/* If the process now has a root of its own, lookups go there through it. Returns whether it has. */
bool finder_enter_root(struct finder *finder, uint32_t pid);

/* False only if the recording names its host, and that is not this one. */
bool finder_is_on_recorded_host(const struct finder *finder);

/* Whether a file's date is later than the recording's end. False if the recording has no date. */
bool finder_is_after_recording(const struct finder *finder, struct timespec date);

/* Takes over the handle, which may be NULL, and closes it unless it is the wanted file. */
void lookup_try_elf(struct file_lookup *lookup, Elf *elf);
void lookup_try_path(struct file_lookup *lookup, const char *path);

/* Tries the path under / or --symfs. The second function then tries it in each container. */
void lookup_try_under_root(struct file_lookup *lookup, struct str path);
PRINTF_LIKE(2, 3) void lookup_try_under_roots(struct file_lookup *lookup, const char *format, ...);

/* These tries need a build id. `entry` is "/elf", "/debug" or "/vdso" in the build-id cache. */
void lookup_try_cache(struct file_lookup *lookup, const char *entry);
void lookup_try_debuginfod_cache(struct file_lookup *lookup, enum debuginfod_kind kind);
void lookup_try_debug_by_id(struct file_lookup *lookup); /* both caches, and DEBUG_ROOT/.build-id */
void lookup_try_download(struct file_lookup *lookup, enum debuginfod_kind kind); /* --debuginfod */

/* Ends the search. Returns the file, which the caller gives to elf_end(), or NULL. */
Elf *lookup_finish(struct file_lookup *lookup);

/* Sets `path` to "~/.debug/.build-id/ab/cdef", where perf record keeps the files of a build. */
void search_cache_path(const struct symbol_search *search, struct str build_id,
                       struct buffer *path);

/* A descriptor, or -1. A recording may name anything, so only a regular file is opened. */
int search_open(const char *path);

/* Replaces `text` with the file's contents. False if it cannot be read. */
bool search_read(const char *path, struct buffer *text);

/* Allows for perf, which cuts a long id to 20 bytes, and before 5.10 padded a short one. */
bool build_ids_match(struct str a, struct str b);

/* Empty if the file has no build id. */
struct str elf_build_id(Elf *elf);

/* The release that a vmlinux or a module names, as `uname -r` prints it. Empty if it names none. */
struct str elf_kernel_release(Elf *elf);

/* The whole file. */
struct str elf_bytes(Elf *elf);

/* The section of this name, or NULL. `elf` and `header` may be NULL. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
