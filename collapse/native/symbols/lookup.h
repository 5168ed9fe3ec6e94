/* A search for one ELF file among several places. Once it is found, the other tries do nothing. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "collapse/native/recorded.h"
#include "collapse/native/symbols/containers.h"
#include "collapse/native/symbols/debuginfod.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* What the lookups for one recording share. */
struct finder {
    const struct symbol_search *search;
    const struct recorded_system *system;
    uint64_t first_time; /* of the recording, on its own clock; 0 until a record has one */
    struct containers containers;
    struct debuginfod debuginfod;
};

/* The first of `build_id`, `checksum` and `identity` that is set decides. With none, any will do.
 */
struct lookup {
    struct finder *finder;
    struct str build_id;
    const GElf_Word *checksum;
    const struct file_identity *identity;
    bool takes_data; /* a file that is not ELF */

    Elf *found;
    struct buffer path; /* of the last try */
    bool is_in_container;

    /* Of the last file that was opened, wanted or not. */
    struct stat info;
    bool has_met_other_file;
    bool has_met_data; /* a file that might be the wanted one, but is not ELF */
};

void finder_deinit(struct finder *finder);

/* False only if the recording names its host, and that is not this one. */
bool finder_is_on_recorded_host(const struct finder *finder);

/* False if the recording has no date. */
bool finder_is_after_recording(const struct finder *finder, struct timespec date);

/* Takes the handle, which may be NULL. */
void lookup_try_elf(struct lookup *lookup, Elf *elf);

void lookup_try_path(struct lookup *lookup, const char *path);

/* Under / or --symfs. */
void lookup_try_under_root(struct lookup *lookup, struct str path);

/* There, and then in each container. */
PRINTF_LIKE(2, 3) void lookup_try_under_roots(struct lookup *lookup, const char *format, ...);

/* The rest do nothing without a build id. `entry` is "/elf", "/debug" or "/vdso". */
void lookup_try_cache(struct lookup *lookup, const char *entry);
void lookup_try_debuginfod_cache(struct lookup *lookup, enum debuginfod_kind kind);

/* In both caches, and in /usr/lib/debug/.build-id. */
void lookup_try_debug_by_id(struct lookup *lookup);

/* Only under --debuginfod. */
void lookup_try_download(struct lookup *lookup, enum debuginfod_kind kind);

/* Frees the path, and returns what was found, or NULL. */
Elf *lookup_finish(struct lookup *lookup);

/* Empty if it has none. */
struct str elf_build_id(Elf *elf);

/* The section of this name, or NULL. `elf` may be NULL. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
