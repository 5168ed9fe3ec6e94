/* Which modules the frames with no symbol are in. */
#pragma once

#include "common/base/buffer.h"
#include "common/profile/tree.h"

/* Adds "; most is in libc.so.6 (41%), node (12%)", by the stacks that end in "[module]". */
void unnamed_list_heaviest(const struct tree *tree, struct buffer *out);
