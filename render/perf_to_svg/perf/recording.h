/*
 * The way into this folder, which has all that is particular to perf and to its files.
 *
 * A recording is folded by collapse-perfdata. If that is not installed, or declines the file with
 * status 2, `perf script | collapse-perf` folds it.
 */
#pragma once

#include "render/perf_to_svg/collapser.h"

/* Folds the request's DATA. */
struct folding recording_fold(const struct request *request);

/* Runs `perf record` and folds the result. It drops --wakers from the request if not permitted. */
struct folding recording_make_and_fold(struct request *request, int *command_status);
