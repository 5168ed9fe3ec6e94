/*
 * What perf cannot tell of processes that were running already: when the recording began and
 * ended, and where their threads slept at its start. The text is for a collapser's --sleepers.
 */
#pragma once

#include "common/base/buffer.h"

/* On CLOCK_MONOTONIC, in ns. Safe in a signal handler. */
int64_t sleepers_now(void);

/* Adds the start, and the sleeping threads of "PID,PID", or of all processes for NULL. */
void sleepers_add_start(struct buffer *out, const char *pids);
void sleepers_add_end(struct buffer *out, int64_t time);

/* Copies the text, and ties its first line to one recording by the `began` of that one's header. */
void sleepers_add_tied(struct buffer *out, struct str text, int64_t recording_began);

/* Whether the file at `path` is a regular one that was written with the recording at `data`. */
bool sleepers_belong_to(const char *path, const char *data);
