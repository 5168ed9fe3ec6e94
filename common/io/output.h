/* Buffered output to standard output, or to a file that appears whole or not at all. */
#pragma once

#include <sys/stat.h>

#include "common/base/buffer.h"

/*
 * Add to `text` with the buffer functions, and call output_drain() after each record.
 * A write that fails ends the program with status 1; a closed pipe ends it quietly.
 * A zeroed output is never written anywhere: all stays in `text`, for tests and fuzzers.
 */
struct output {
    struct buffer text;
    const char *name; /* for messages; NULL in a zeroed output */
    int fd;
    struct replacement *replacement; /* of a regular file */
    bool must_be_gzip;               /* it replaces a pprof profile, which text must not do */
};

/* The exit status where SIGPIPE is ignored and the reader goes away; 0 unless set. */
void output_set_closed_pipe_status(int status);

/* Names the file that the run will write, to refuse it as an input. Exits if it is a recording. */
void output_announce(const char *path);

/* Exits if the input is that file, by whatever path. */
void output_refuse_as_input(const char *name, const struct stat *input);

/* NULL and "-" mean standard output. Exits if the file is a recording (see recordings.h). */
void output_open(struct output *output, const char *path);

/* The same for a new recording, which may replace an older one. */
void output_open_recording(struct output *output, const char *path);

/* Writes out the text if enough has gathered. */
void output_drain(struct output *output);

/* Adds a long text, and drains on the way. */
void output_add(struct output *output, struct str text);

/* Writes out the rest, and puts the file in its place. Exiting earlier leaves no trace of it. */
void output_close(struct output *output);

/* For the output of a failed run: discards it, and returns false, if it would replace a file. */
bool output_close_unless_replacing(struct output *output);

/* All three steps, for a text that is ready. */
void output_write_whole(const char *path, struct str text);

/* False, with errno set, if some bytes could not be written. */
bool write_all(int fd, struct str bytes);
