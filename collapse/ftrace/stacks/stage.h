/*
 * The stage of collapse-tracecmd. It pairs each stack with the tracepoint that it belongs to, and
 * adds it under the frames and with the weight that the tracepoint gives.
 *
 * A tracepoint, its kernel stack and its user stack are three events of one ring. The events of
 * other rings fall between them, and so do those of an interrupt on the same CPU.
 */
#pragma once

#include "collapse/ftrace/event.h"
#include "collapse/ftrace/stacks/settings.h"

/* The settings and the sink outlive the stage. */
struct trace_stage *stack_stage_create(const struct tracecmd_settings *settings, struct sink *sink);
