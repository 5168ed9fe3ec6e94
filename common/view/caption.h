/* A profile's account in words, for the heading of a graph. */
#pragma once

#include "common/profile/tree.h"

/* Each is empty where the account has nothing to say. */
struct caption {
    struct buffer title;    /* "redis-server: cpu-clock" */
    struct buffer subtitle; /* "9,990 samples in 10.0 s" */
    struct buffer warning;  /* "Missing: kernel frames, lost samples (12)" */
};

void caption_init(struct caption *caption, const struct tree *tree);
void caption_deinit(struct caption *caption);
