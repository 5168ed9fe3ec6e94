#pragma once

#include "collapse/heap/stacks.h"
#include "common/input/format.h"

extern const struct format heap_format;
