/* What can be wrong with a recording, in the words of the messages. */
#pragma once

#include <inttypes.h>

#include "common/io/source.h"

#define DAMAGE_ADVICE "; what is whole is folded, and for the rest copy or record it again"

static inline void source_cut(struct source *source, uint64_t offset, const char *where)
{
    source_report(source, SOURCE_DAMAGED, "the file is cut at offset %" PRIu64 ", %s" DAMAGE_ADVICE,
                  offset, where);
}

static inline void source_corrupt(struct source *source, uint64_t offset, const char *what)
{
    source_report(source, SOURCE_DAMAGED, "%s at offset %" PRIu64 " is corrupt" DAMAGE_ADVICE, what,
                  offset);
}

/* For a recording that only perf reads. */
static inline void source_decline(struct source *source, const char *what)
{
    source_report(source, SOURCE_REFUSED, "%s; use perf script | collapse-perf", what);
}
