/* Built in place of the other files here, where libtracecmd is not installed. */
#include "collapse/ftrace/dat/reader.h"

struct dat_census dat_read(struct trace_stage *stage, struct source *source, uint64_t limit)
{
    (void)stage;
    (void)limit;
    source_report(source, SOURCE_REFUSED,
                  "this is trace.dat, and this build has no libtracecmd; print it with "
                  "trace-cmd report");
    return (struct dat_census){0};
}
