/* --tree: the call tree as indented rows with bars. */
#pragma once

#include "common/view/table.h"

/* Leaves out the frames whose total is under `least_percent`, of either side in a differential. */
void outline_write(struct output *output, const struct tree *tree, double least_percent,
                   struct table_style style);
