/* Running `perf record`. */
#pragma once

#include "render/perf_to_svg/request.h"

/*
 * Records into the empty file at `path`, until COMMAND ends or we get a signal to stop. Returns
 * COMMAND's exit status, which is 0 if it was stopped. Exits if nothing was recorded. Where waits
 * are recorded with -p or -a, `sleepers` gets the text for the collapser's --sleepers.
 */
int recorder_run(struct request *request, const char *path, struct buffer *sleepers);

bool is_disk_full(const char *path);
const char *advise_on_room(const struct request *request);
