/* Recognises recordings, such as perf.data, by their first bytes, so that no output replaces one.
 */
#pragma once

/* Returns "a trace.dat" or the like, also inside gzip. NULL for any other file, or a missing one.
 */
const char *recording_kind(const char *path);

/* Two of the results, which callers may compare by address. */
extern const char perf_recording_kind[];
extern const char binary_gzip_kind[]; /* gzip data that holds no text, such as a pprof profile */
