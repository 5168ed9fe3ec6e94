/* What a tracer's line is by its looks alone. Those around the frames are a table of patterns. */
#pragma once

#include "common/base/pattern.h"

enum tracer_role {
    TRACER_OTHER, /* a frame, or text of the script's own */
    TRACER_CHATTER,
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

/* Of a line that no pattern matches. */
bool tracer_may_be_frame(struct str line);

/* Whether quoted-printable mail has encoded the blank that ends the line, or has broken the line.
 */
bool tracer_is_encoded(struct str line);

bool tracer_is_count(struct str text);

/* Any other value comes back as it is. */
struct str tracer_total_of_stats(struct str value);
