/*
 * Puts the viewer into the SVG: its script, its style sheet and its own copy of the graph. That
 * copy is these <metadata> elements, which viewer/model/profile.js reads:
 *
 *   profile-names      the table of names.h, with an entry on each line
 *   profile-renamings  for each renaming that the settings list, a number for each name: twice the
 *                      entry that it becomes (0 if it stays), plus 1 if it joins its caller
 *   profile-numbers    the colour of each name; then for each frame, followed by its descendants:
 *                        the levels from the previous frame up to this frame's parent,
 *                        the entry of its name, and its self weight,
 *                        in a differential, its self weight before,
 *                        in a flame chart, how long after its parent it starts,
 *                        if the chart has a clock, how long it lasts (both are then in ns),
 *                        and for a child of the root in such a chart, the rows below its track
 *   profile-times      see times.h; absent if the profile has no times
 *   profile-settings   JSON, whose keys the Settings type of profile.js lists
 *
 * A number is written in base 32, with the highest digit first. '?' is the digit 0, and 32 is added
 * to every digit but the last, so "@`?" is 1 and 32. Weights are divided by their greatest common
 * divisor, which for perf is mostly the sampling period.
 */
#pragma once

#include "common/io/output.h"
#include "render/flamegraph/embed/names.h"
#include "render/flamegraph/graph.h"

/*
 * Initialises `names`. If no frame can be cut, their table is made on another thread while the
 * caller lays the graph out. The tree must not change from here on.
 */
void embed_start(struct embedded_names *names, const struct flamegraph_settings *settings,
                 const struct tree *tree);

/* Writes the <metadata> elements and the style sheet. */
void embed_write_data(struct embedded_names *names, struct graph *graph, struct output *output,
                      struct notes *notes);

void embed_write_script(struct output *output);
