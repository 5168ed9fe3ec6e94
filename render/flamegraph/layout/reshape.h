/* The options that change stacks before they are merged: --base, --reverse, --colors=chain. */
#pragma once

#include "common/profile/tree.h"
#include "render/flamegraph/settings.h"

/* Replaces the tree with the reshaped one, if any of those options is given. */
void reshape_tree(struct tree *tree, const struct flamegraph_settings *settings,
                  struct notes *notes);
