/*
 * The viewer's copy of the graph, which viewer/profile.js reads. It is these <metadata> elements:
 *
 *   profile-settings   JSON
 *   profile-names      a name on each line, as embed_names.h orders them
 *   profile-renamings  for each one that the settings list, and each name: twice the line that it
 *                      becomes, or 0 if it stays, plus 1 if it joins a caller of that name
 *   profile-numbers    each name's colour; then for each frame, with its descendants after it:
 *                        how many levels its parent lies above the previous frame,
 *                        its name's line, its own weight,
 *                        in a differential, its own weight before,
 *                        in a flame chart, how long after its parent it starts,
 *                        if that has a clock, how long it lasts, both in ns,
 *                        and then for a child of the root, the rows under its track
 *   profile-times      if there are any: see embed_times.h
 *
 * Numbers are as in embed_number.h. Weights count in units of their greatest common divisor, which
 * for perf is mostly the sampling period. One frame stands for each run of siblings that were cut.
 */
#pragma once

#include "common/io/output.h"
#include "render/flamegraph/embed_names.h"
#include "render/flamegraph/graph.h"

struct embedder;

/*
 * Sets to work on other threads, which have the graph's colours and the notes until the finish.
 * `names` is zeroed or has been started, and stays the caller's.
 */
struct embedder *embed_start(struct graph *graph, struct embedded_names *names,
                             struct notes *notes);

/* Writes the elements, and frees the embedder. */
void embed_finish(struct embedder *embedder, struct output *output);
