/*
 * -f and -m: the folded lines go to files. An input's stem is its path less the extension. It names
 * the input's root frame, and under -f its file: runs/test.log gives runs/test_flamegraph.log.
 */
#pragma once

#include "common/cli/options.h"
#include "common/input/sink.h"

struct graph_files {
    bool merge;      /* all inputs go to one file */
    text_list stems; /* for each input */
    struct names texts;
};

/* Exits if two inputs have one stem, or if a file that is to be written is one of the inputs. */
void graph_files_init(struct graph_files *files, bool merge, const struct command_line *line);
void graph_files_deinit(struct graph_files *files);

/* The sink's tree has a root frame for each stem. Exits on failure. */
void graph_files_save(const struct graph_files *files, struct sink *sink);
