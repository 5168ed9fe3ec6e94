/*
 * A tracer that dies in the middle of a stop may leave the thread with a false result. So the
 * process that the user has started only waits, and a child of it records. If the first is killed,
 * the child sees its stops to their end. If the first is suspended, the child goes on.
 */
#pragma once

#include <stdbool.h>

/* Returns only in the child. Call it before any thread or COMMAND starts. */
void guard_start(void);

/* Call it once COMMAND has been forked, which would inherit what this sets. */
void guard_ignore_suspension(void);

/* Whether this is the process that only waits. */
bool guard_has_pid(unsigned pid);

bool guard_is_gone(void);
