#pragma once

#include "collapse/json/settings.h"
#include "common/input/format.h"

extern const struct format json_format;
