/*
 * What one line of a tracer's output is: a frame, or one of the lines around frames, such as a task
 * or a bucket. A frame's line is parsed once, and its names are then kept in a cache.
 */
#pragma once

#include "collapse/bpftrace/settings.h"
#include "common/input/line_cache.h"
#include "common/input/sink.h"
#include "common/profile/symbol.h"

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

enum stack_side {
    UNKNOWN_SIDE,
    KERNEL_SIDE,
    USER_SIDE,
};

struct frame_names {
    bool is_certain;      /* the line has an offset or an address, so it cannot be prose */
    bool is_dtrace;       /* it is indented as DTrace does it */
    bool is_task;         /* it names the task, and is no frame of the stack */
    bool is_plain;        /* it is indented and starts with a word, so it is no count and no key */
    enum stack_side side; /* of a stack whose outermost frame this is */
    uint32_t count;
    name_id names[]; /* innermost first; several where a JVM's agent lists inlined methods */
};

struct tracer_reader {
    const struct bpftrace_settings *settings;
    struct sink *sink;
    struct line_cache cache; /* of struct frame_names */
    struct pattern_table shapes;
    struct pattern *layout;
    symbol_list links;
    struct buffer text;
};

void tracer_reader_init(struct tracer_reader *reader, const struct bpftrace_settings *settings,
                        struct sink *sink);
void tracer_reader_deinit(struct tracer_reader *reader);

struct tracer_line tracer_reader_classify(struct tracer_reader *reader, struct str line);

/* Parses a line and caches it. All results are valid until the next line is added. */
const struct frame_names *tracer_reader_add(struct tracer_reader *reader, struct str line);

/* The same for a line whose name the caller has found. */
const struct frame_names *tracer_reader_add_named(struct tracer_reader *reader, struct str line,
                                                  struct str name, bool is_task);

/* Takes the text's first line off if it is the plain frame that came next last time. Else NULL. */
static inline const struct frame_names *tracer_reader_take_predicted(struct tracer_reader *reader,
                                                                     struct str *text)
{
    const struct cached_line *entry = line_cache_foresee(&reader->cache);
    if (!entry)
        return NULL;
    const struct frame_names *frame = (const struct frame_names *)entry->bytes;
    struct str line = cached_line_text(entry);
    if (!frame->is_plain || line.len >= text->len || text->data[line.len] != '\n' ||
        !str_starts_with(*text, line))
        return NULL;
    *text = str_skip(*text, line.len + 1);
    line_cache_follow(&reader->cache);
    return frame;
}

/* Whether a TRACER_OTHER line is more like a frame than like prose. */
bool tracer_may_be_frame(struct str line);

/* Whether quoted-printable mail has encoded the line's last blank, or has broken the line. */
bool tracer_is_encoded(struct str line);

bool tracer_is_count(struct str text);

/* The total in the value of stats(). Any other value is returned as it is. */
struct str tracer_total_of_stats(struct str value);
