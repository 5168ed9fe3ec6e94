/*
 * Finds the source files that a profile names. A profile may come from anyone and may name any
 * path, so a file is read only if, with all links followed, it is a regular file under the working
 * folder or a --source-dir, no name below that folder starts with a dot, and it holds no private
 * key. Under the working folder, which nobody chose for this, it must also be named like code.
 */
#pragma once

#include <time.h>

#include "common/cli/options.h"

enum source_problem {
    SOURCE_MISSING,
    SOURCE_OUTSIDE,
    SOURCE_NOT_CODE,
    SOURCE_SECRET,
    SOURCE_NEWER,
    SOURCE_SHORTER,
    SOURCE_PROBLEMS,
};

struct source_files {
    ARRAY(char *) folders; /* real paths: each --source-dir, and last the working folder */
    time_t profile_time;   /* 0 where the profile is no file */

    ARRAY(struct str) lines; /* of the file that was loaded last; none if it was refused */
    struct buffer text;

    struct {
        size_t count;
        char *first; /* a path */
    } problems[SOURCE_PROBLEMS];
};

/* The command line's operands are the profile. Exits if a --source-dir is no folder. */
void source_files_init(struct source_files *files, const text_list *source_dirs,
                       const struct command_line *line);
void source_files_deinit(struct source_files *files);

/* Replaces `lines`. `last_line` is the highest line of this file that the profile names. */
void source_files_load(struct source_files *files, struct str name, uint32_t last_line);

/* Adds one note for each kind of problem that the files had. */
void source_files_report(const struct source_files *files, struct notes *notes);
