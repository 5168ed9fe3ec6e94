/*
 * The file of --sleepers, which tells what perf leaves out where threads sleep: how long the
 * recording took, and each thread's /proc/PID/task/TID/stack near its start.
 *
 *     start 306.81
 *     thread 306.8102 2201/2209 db flush
 *     [<0>] futex_wait+0xcf/0x170
 *     end 316.82
 */
#pragma once

#include "collapse/perf/stage/naming.h"
#include "collapse/waiting/waiting.h"

/* Hands the stage its events. Fails the sink on text of another kind. */
void sleepers_read(struct str text, struct naming *naming, struct waiting *stage);
