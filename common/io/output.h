/*
 * Buffered output to standard output, or to a file that appears whole or not at all:
 *
 *     output_open(&output, path);
 *     ...for each record, add to output.text with the buffer functions, then output_drain()...
 *     output_close(&output);
 *
 * A regular file is written under a temporary name, which is removed if the program ends early.
 * A write that fails ends the program with status 1. A closed pipe ends it quietly.
 */
#pragma once

#include <sys/stat.h>

#include "common/base/buffer.h"

/* A zeroed output is never written anywhere: all stays in `text`, for tests and fuzzers. */
struct output {
    struct buffer text;
    const char *name; /* for messages; NULL in a zeroed output */
    int fd;
    struct replacement *replacement; /* the temporary file; NULL unless the target is regular */
    bool must_be_gzip; /* the target is a pprof profile, which text must not replace */
};

/* The exit status after a write to a closed pipe, if SIGPIPE is ignored. It is 0 by default. */
void output_set_closed_pipe_status(int status);

/* Tells output_refuse_as_input() which file the run will write. Exits if that is a recording. */
void output_announce(const char *path);

/* Exits if the input is the announced output, by whatever path. */
void output_refuse_as_input(const char *name, const struct stat *input);

/* Whether an output at `path` would replace `file`, by whatever paths. Either may be NULL. */
bool output_would_replace(const char *path, const char *file);

/* Whether it would replace a command's program, or any of its words, as in `python3 app.py`. */
bool output_would_replace_command(const char *path, const char *const *words, size_t count);

/* NULL and "-" mean standard output. Exits if the file is a recording (see recordings.h). */
void output_open(struct output *output, const char *path);

/* Opens the output for a new perf.data, which may replace an older one and no other recording. */
void output_open_recording(struct output *output, const char *path);

/* Whether both will replace or create one file, by whatever paths. */
bool output_has_same_target(const struct output *a, const struct output *b);

/* Writes out the text if enough has gathered. */
void output_drain(struct output *output);

/* Writes out the text now, for a reader that is waiting. */
void output_flush(struct output *output);

/* Adds a long text, and drains on the way. */
void output_add(struct output *output, struct str text);

/* Writes out the rest, and gives the file its name. */
void output_close(struct output *output);

/* Removes the temporary file of an output that has one, and leaves the output zeroed. */
void output_discard(struct output *output);

/* Closes the output of a failed run. If it would replace a file, discards it and returns false. */
bool output_close_unless_replacing(struct output *output);

/* Opens, writes and closes, for a text that is ready. */
void output_write_whole(const char *path, struct str text);

/* False, with errno set, if some bytes could not be written. */
bool write_all(int fd, struct str bytes);

/* Opens a file in $TMPDIR that has no name, so that it is gone however the program ends. */
int scratch_file(void);
