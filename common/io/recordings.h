/* Recognises the files that took a run of the workload to make, so that no output replaces one. */
#pragma once

/* "a perf recording", "a trace.dat" and so on, plain or gzip. NULL for any other file, or none. */
const char *recording_kind(const char *path);

/* Two of the kinds, to compare the pointer with. */
extern const char perf_recording_kind[];
extern const char binary_gzip_kind[]; /* gzip data that holds no text, such as a pprof profile */
