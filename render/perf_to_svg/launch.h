/* Starting perf and our own filters, and the nameless files that lie between them. */
#pragma once

#include "common/base/arena.h"
#include "common/cli/options.h"
#include "common/io/process.h"

#define PERF_IS_MISSING                                                                            \
    "perf is not on PATH; install linux-perf (Debian), linux-tools-generic (Ubuntu) or perf "      \
    "(Fedora)"

/* A path for a child to a file of ours that has no name, by our pid and the descriptor. */
#define OWN_FILE_PATH "/proc/%d/fd/%d"

/* A program's name and arguments. Empty when zeroed. */
struct launch {
    text_list words;
    struct arena arena;
};

PRINTF_LIKE(2, 3) void launch_add(struct launch *launch, const char *format, ...);

/* Adds each word of a constant text. */
void launch_add_words(struct launch *launch, const char *words);

/* Adds both, unless the value is NULL. They must outlive the launch. */
void launch_add_valued(struct launch *launch, const char *flag, const char *value);

/* Adds those of our own options that are in the table, in the order given. */
void launch_pass_on(struct launch *launch, const struct command_line *line,
                    const struct option *table);

/* Starts the words with a filter: the one beside this program, else its bare name for PATH. */
void launch_add_filter(struct launch *launch, const char *name);

/* Whether the name is that of a program, as a path or on PATH. */
bool launch_is_possible(const char *name);

/* The same, and sets `path` to the program's file. */
bool launch_find(const char *name, struct buffer *path);

/* An empty file that needs no room on any disk, which the recording may have filled. */
int memory_file(void);

/* Frees the words. Exits if the program cannot be started. */
pid_t launch_start(struct launch *launch, struct streams streams);
void launch_deinit(struct launch *launch);

/* Both ends close in a child. Exits on failure. */
void launch_open_pipe(int ends[2]);
