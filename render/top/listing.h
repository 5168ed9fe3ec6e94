/* --source: the source of some functions, with the weights of each line. */
#pragma once

#include "common/view/search.h"
#include "common/view/table.h"
#include "render/top/source_files.h"

/* Writes a table for each function that matches, and adds notes on the files that it refuses. */
void listing_write(struct output *output, const struct tree *tree, const struct search *functions,
                   const struct table_style *style, struct source_files *files,
                   struct notes *notes);
