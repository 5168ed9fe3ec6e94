/* The common part of the programs that turn folded stacks into a table or another format. */
#pragma once

#include "common/folded/folded.h"

/* No sum of the tree's weights overflows. The writer may change the tree. */
typedef void report_writer(struct tree *tree, const void *settings, struct output *output,
                           struct notes *notes);

/* Reads the operands, has the report written, and prints the notes. Frees the command line. */
enum status render_run(report_writer *write, const void *settings,
                       const struct folded_settings *reading, struct command_line *line);
