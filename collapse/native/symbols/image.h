/*
 * Finds the very file that a process mapped. The file at the recorded path may be another: it may
 * have been rebuilt since, or the process may have run in a container or on another host.
 */
#pragma once

#include "collapse/native/symbols/kernel.h"

/* What a recording tells of a mapped file. */
struct recorded_file {
    struct str path;
    struct str build_id;           /* with --buildid-mmap */
    struct file_identity identity; /* without that flag */

    build_id_list listed_ids; /* what perf record found at this path when it had finished */
    bool shares_path;         /* with another file of the recording */

    bool is_executable; /* in any of its mappings */
    uint32_t pid;       /* this and the range are those of its first mapping */
    uint64_t start;
    uint64_t end;
};

enum file_problem {
    FILE_IS_FINE,

    FILE_IS_MISSING,
    FILE_HAS_OTHER_BUILD_ID,
    FILE_WAS_REPLACED,
    FILE_WAS_ELSEWHERE, /* another file was at its path here during the recording */
    FILE_IS_AMBIGUOUS,  /* it is not known which of the listed ids is its own */
    FILE_IS_OF_OTHER_HOST,

    JIT_MAP_IS_MISSING,
    JIT_FILE_IS_OF_OTHER_PROCESS,
};

/* Opens the binary, or says why not. A file that is not ELF is no problem, but gives no image. */
enum file_problem image_open(struct binary *binary, struct kernel *kernel,
                             const struct recorded_file *file);

/* Tries the recorded path under each root, and then the mapping of a process that still runs. */
void image_try_mapped_paths(struct file_lookup *lookup, const struct recorded_file *file);
