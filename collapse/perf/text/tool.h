/* A program of binutils that runs beside us, and is read line by line. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "common/base/str.h"

/* Not running when zeroed. */
struct tool {
    pid_t pid;
    FILE *socket; /* unlike a pipe, it can be written to with no SIGPIPE when the child has died */
    char *line;
    size_t line_capacity;
};

/* On false, errno says why. */
bool tool_start(struct tool *tool, const char *const *argv);
void tool_stop(struct tool *tool);

bool tool_write(struct tool *tool, struct str text);

/* The line is valid until the next is read. */
bool tool_read_line(struct tool *tool, struct str *line);
