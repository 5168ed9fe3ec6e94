/*
 * Builds the command line of another program, and starts it:
 *
 *     struct launch perf = {0};
 *     launch_add_words(&perf, "perf script");
 *     launch_add_valued(&perf, "-i", path);
 *     pid_t pid = launch_start(&perf, streams);
 */
#pragma once

#include "common/base/arena.h"
#include "common/cli/options.h"
#include "common/io/process.h"

/* Given our pid and a descriptor, a path by which a child can open a file that has no name. */
#define OWN_FILE_PATH "/proc/%d/fd/%d"

/* A program's name and arguments. Empty when zeroed. */
struct launch {
    text_list words;
    struct arena arena;
};

/* Adds one word. */
PRINTF_LIKE(2, 3) void launch_add(struct launch *launch, const char *format, ...);

/* Adds each word of a constant text. */
void launch_add_words(struct launch *launch, const char *words);

/* Adds the flag and its value, unless the value is NULL. Both must outlive the launch. */
void launch_add_valued(struct launch *launch, const char *flag, const char *value);

/* Adds an option as the user gave it to us. */
void launch_add_use(struct launch *launch, const struct option_use *use);

/* Adds each option of the table that the user gave, in the user's order. */
void launch_pass_on(struct launch *launch, const struct command_line *line,
                    const struct option *table);

/* Adds a program of the suite: the one beside this executable, or else a name to find on PATH. */
void launch_add_filter(struct launch *launch, const char *name);

/* Frees the launch. Exits if the program cannot be started. */
pid_t launch_start(struct launch *launch, struct streams streams);
void launch_deinit(struct launch *launch);

/* Whether the name is that of a program, as a path or on PATH. */
bool launch_is_possible(const char *name);

/* Neither end is left open in a child. Exits on failure. */
void launch_open_pipe(int ends[2]);

/* Opens an empty file that needs no room on a disk, which the recording may have filled. */
int memory_file(void);
