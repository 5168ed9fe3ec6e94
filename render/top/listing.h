/*
 * --source: the source of some functions, with the weights of each line.
 *
 * A profile may come from anyone and may name any path, so a file is read only if, with all links
 * followed, it is a regular file under the working folder or a --source-dir, no name below that
 * folder starts with a dot, and it holds no private key. Under the working folder, which nobody
 * chose for this, it must also be named like code.
 */
#pragma once

#include "common/base/pattern.h"
#include "common/cli/options.h"
#include "common/view/table.h"

/* A user's pattern for frames. Zeroed, none was given. */
struct search {
    const char *source; /* as it was typed */
    struct pattern *pattern;
};

/* The command line's operands are the profile. Exits if a --source-dir is no folder. */
struct listing *listing_create(const text_list *source_dirs, const struct command_line *line,
                               const struct table_style *style);

/* Does nothing for NULL. */
void listing_destroy(struct listing *listing);

/* Writes a table for each function that matches, and adds notes on the files that it refuses. */
void listing_write(struct listing *listing, const struct tree *tree, const struct search *functions,
                   struct output *output, struct notes *notes);
