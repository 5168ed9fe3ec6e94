/*
 * Keeps the files of the recorded containers within reach until the recording is folded. An open
 * mount namespace outlives its processes, and so does its /tmp with the maps of JITs.
 */
#pragma once

#include "render/perf_to_svg/launch.h"
#include "render/perf_to_svg/request.h"

struct held_containers;

/* Starts a thread that looks for containers among the recorded processes and their descendants. */
struct held_containers *containers_watch(const struct record_settings *record);
void containers_stop_watching(struct held_containers *held);

/* Adds collapse-perfdata's --process-root flags, whose paths are valid until containers_release().
 */
void containers_add_flags(const struct held_containers *held, struct launch *collapser);
void containers_release(struct held_containers *held);
