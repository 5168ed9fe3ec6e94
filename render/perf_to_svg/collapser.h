/* Runs a collapser of perf's samples, whichever source it has, for the stacks that are drawn. */
#pragma once

#include "render/perf_to_svg/launch.h"
#include "render/perf_to_svg/request.h"

/* What a collapser left. The caller closes `stacks` and frees `messages`. */
struct folding {
    int stacks;             /* its standard output, as a file in memory */
    struct buffer messages; /* its standard error, to be printed if this result is used */
    int status;
    bool has_noted_emptiness; /* there are no stacks, and the user has been told */
};

/* Begins a launch with the collapser's name and the flags that all of perf's collapsers take. */
struct launch collapser_prepare(const char *name, const struct request *request);

/* Closes `input` unless it is STREAM_INHERIT, so that its writer notices if the collapser ends. */
struct folding collapser_run(struct launch *collapser, int input);
