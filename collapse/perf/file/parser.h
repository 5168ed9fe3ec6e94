/*
 * perf.data as a source of records: the header (header.h) fills the metadata, and the records are
 * sorted (rounds.h), decoded and pushed into a resolver.
 */
#pragma once

#include "collapse/perf/file/settings.h"
#include "common/input/format.h"

extern const struct format perfdata_format;
