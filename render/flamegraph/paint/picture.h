/* The classic picture: all that is seen where scripts do not run. */
#pragma once

#include "common/io/output.h"
#include "render/flamegraph/graph.h"

/* In the very words of flamegraph.pl, since scripts look for them. */
#define NO_STACKS_MESSAGE "ERROR: No stack counts found"

/* Writes the headings, and then the frames or NO_STACKS_MESSAGE. */
void picture_write(struct graph *graph, struct output *output);
