/* Dumps in which each thread weighs 1: of debuggers, of Java, Go, Python and Rust, and of /proc. */
#pragma once

#include "collapse/threads/settings.h"
#include "common/input/format.h"

extern const struct format threads_format;
