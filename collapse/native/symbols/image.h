/* Finds the very file that a process mapped. Its path may lead to another now, or for us. */
#pragma once

#include "collapse/native/symbols/kernel.h"

/* What a recording tells of a mapped file. */
struct recorded_file {
    struct str path;
    struct str build_id;           /* with --buildid-mmap */
    struct file_identity identity; /* without */

    build_id_list listed_ids; /* what perf record found at this path when it had finished */
    bool shares_path;         /* with another file of the recording */

    bool is_executable; /* in any of its mappings */
    uint32_t pid;       /* of its first mapping */
    uint64_t start;
    uint64_t end;
};

enum file_problem {
    FILE_IS_FINE,

    FILE_IS_MISSING,
    FILE_HAS_OTHER_BUILD_ID,
    FILE_WAS_REPLACED,
    FILE_WAS_ELSEWHERE, /* the one at its path was there all along, and is another */
    FILE_IS_AMBIGUOUS,  /* which of the listed ids is its own, if any */
    FILE_IS_OF_OTHER_HOST,

    JIT_MAP_IS_MISSING,
    JIT_FILE_IS_OF_OTHER_PROCESS,
};

/* A file that is fine has no image if it is not ELF. */
enum file_problem image_open(struct binary *binary, struct kernel *kernel,
                             const struct recorded_file *file);

/* Opens a file that is not ELF, for elf_rawfile(). It must have the recorded inode. */
enum file_problem image_open_data(struct lookup *lookup, const struct recorded_file *file);
