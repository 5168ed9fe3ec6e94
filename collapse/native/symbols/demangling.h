/* Names as people read them, for the languages that perf demangles. */
#pragma once

#include "common/base/buffer.h"

/* Adds the name with no parameters. False, with nothing added, if it is not mangled. */
bool demangle_print(const char *name, struct buffer *out);
