#pragma once

#include "collapse/heap/settings.h"
#include "common/input/format.h"

extern const struct format heap_format;
