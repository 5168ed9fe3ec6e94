/*
 * The stage of collapse-ftracelat, which weighs function_graph's calls by their self time:
 *
 *     stage.c       gives each call to the task that made it (tasks.c)
 *     nesting.c     finds its path and its self time; exits.c does so in a trace with no entries
 *     collector.c   adds it to the sink and to the tables (tables.c)
 */
#pragma once

#include "collapse/ftrace/event.h"
#include "collapse/ftrace/latency/settings.h"

/* The settings and the sink outlive the stage. */
struct trace_stage *latency_stage_create(const struct ftracelat_settings *settings,
                                         struct sink *sink);
