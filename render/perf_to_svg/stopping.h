/* Passes SIGINT, SIGTERM and SIGHUP on to the recorder, so that we live to draw the graph. */
#pragma once

#include "render/perf_to_svg/launch.h"

void stopping_catch_signals(void);
void stopping_restore_signals(void);

/* Starts the recorder, and frees the launch. A signal that came before stops it at once. */
void stopping_start_recorder(struct launch *launch, struct streams streams);

/* Tells the recorder to finish. */
void stopping_end_recording(void);

/* Returns the recorder's exit status. */
int stopping_wait_for_recorder(void);

bool stopping_was_signalled(void);

/* When the recorder was first told to finish, on CLOCK_MONOTONIC. 0 if it stopped by itself. */
int64_t stopping_time(void);
