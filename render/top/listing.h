/* The source of some functions, with the weights of each line. */
#pragma once

#include "common/base/pattern.h"
#include "render/top/source_files.h"
#include "render/top/table.h"

/* Renames the tree's frames on the way. False if no function that matches has a source line. */
bool listing_write(struct output *output, struct tree *tree, struct pattern *functions,
                   const struct table_style *style, struct source_files *files);
