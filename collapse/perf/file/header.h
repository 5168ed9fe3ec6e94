/* The header of a recording, and the sections around its data. */
#pragma once

#include "collapse/perf/file/damage.h"
#include "collapse/perf/file/metadata.h"

/* Where the records go on to the end of the input. */
#define UNTIL_THE_END UINT64_MAX

/*
 * Fills the metadata, and leaves the source at the first record. Returns the offset at which the
 * records end, or 0 where none can be read; the source then knows why, unless it is empty.
 */
uint64_t perfdata_header_read(struct source *source, struct metadata *metadata);
