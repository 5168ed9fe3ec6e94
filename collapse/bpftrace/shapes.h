/* The lines that tracers print around their frames, such as a task, a bucket or a count of losses.
 */
#pragma once

#include "common/base/pattern.h"

/* The comments start with the field of struct tracer_line that a role fills. */
enum tracer_role {
    TRACER_OTHER,      /* a frame, or text of the script's own */
    TRACER_TEXT,       /* ends an entry and a print, and means nothing else */
    TRACER_TASK,       /* name */
    TRACER_SEPARATOR,  /* name: stands between two stacks */
    TRACER_UNIT,       /* name */
    TRACER_LOSS,       /* count: of events or stacks that the tracer lost */
    TRACER_HISTOGRAM,  /* the heading of DTrace's */
    TRACER_BUCKET,     /* count */
    TRACER_REPORT,     /* memleak starts anew */
    TRACER_ALLOCATION, /* count: the bytes of the stack that follows */
    TRACER_DETAIL,     /* may stand within a stack */
};

struct tracer_line {
    enum tracer_role role;
    struct str name;
    struct str count;
};

void tracer_shapes_init(struct pattern_table *shapes);

struct tracer_line tracer_shapes_classify(struct pattern_table *shapes, struct str line);

/* Whether a TRACER_OTHER line is more like a frame than like prose. */
bool tracer_may_be_frame(struct str line);

/* Whether quoted-printable mail has encoded the blank that ends the line, or has broken the line.
 */
bool tracer_is_encoded(struct str line);

bool tracer_is_count(struct str text);

/* The total in the value of stats(). Any other value is returned as it is. */
struct str tracer_total_of_stats(struct str value);
