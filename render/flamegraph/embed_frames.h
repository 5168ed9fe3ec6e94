/* The frames that the viewer gets, as the numbers that embed.h describes. */
#pragma once

#include "render/flamegraph/embed_names.h"
#include "render/flamegraph/layout/cut.h"

void embed_frames(struct buffer *out, const struct graph *graph, const struct cut *cut,
                  const struct embedded_names *names, weight_t unit);
