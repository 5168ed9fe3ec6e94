/* What perf record wrote. */
#pragma once

#include "collapse/perf/file/settings.h"
#include "common/input/format.h"

extern const struct format perfdata_format;
