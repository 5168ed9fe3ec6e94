#pragma once

#include "common/input/format.h"

extern const struct format svg_format;
