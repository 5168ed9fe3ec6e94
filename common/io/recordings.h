/* Recognises recordings such as perf.data by their first bytes, so that no output replaces one. */
#pragma once

/* Returns "a trace.dat" or the like, also inside gzip. NULL for other files, and missing ones. */
const char *recording_kind(const char *path);

/* Two of the results, which callers may compare by address. */
extern const char perf_recording_kind[];
extern const char binary_profile_kind[]; /* binary data with no magic, as a pprof profile is */
