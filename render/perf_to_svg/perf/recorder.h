/* Runs `perf record`, stops it on a signal, and explains its failures. */
#pragma once

#include "render/perf_to_svg/request.h"

#define PERF_IS_MISSING                                                                            \
    "perf is not on PATH; install linux-perf (Debian), linux-tools-generic (Ubuntu) or perf "      \
    "(Fedora)"

/* Threads that were running before the recording may sleep throughout it: see sleepers.h. */
static inline bool needs_sleepers(const struct request *request)
{
    return weighs_waits(request) && (request->record.pids || request->record.all_cpus);
}

/*
 * Records into the empty file at `path`, until COMMAND ends or we get a signal to stop. Returns
 * COMMAND's exit status, which is 0 if it was stopped. Exits if nothing was recorded. Where waits
 * are recorded with -p or -a, `sleepers` gets the text for the collapser's --sleepers.
 */
int recorder_run(struct request *request, const char *path, struct buffer *sleepers);

bool is_disk_full(const char *path);

/* What the user can do about a full disk. */
const char *advise_on_room(const struct request *request);
