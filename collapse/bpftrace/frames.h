/* From the line of a frame, as any of the tracers prints it, to its names. Lines are cached. */
#pragma once

#include "collapse/bpftrace/settings.h"
#include "common/input/line_cache.h"
#include "common/input/sink.h"
#include "common/profile/symbol.h"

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

struct frame_reader {
    const struct bpftrace_settings *settings;
    struct sink *sink;
    struct line_cache cache; /* of struct frame_names */
    struct pattern *layout;
    symbol_list links;
    struct buffer text;
};

void frame_reader_init(struct frame_reader *reader, const struct bpftrace_settings *settings,
                       struct sink *sink);
void frame_reader_deinit(struct frame_reader *reader);

/* Parses a line and caches it. All results are valid until the next line is added. */
const struct frame_names *frame_reader_add(struct frame_reader *reader, struct str line);

/* The same for a line whose name the caller has found. */
const struct frame_names *frame_reader_add_named(struct frame_reader *reader, struct str line,
                                                 struct str name, bool is_task);

/* Takes the text's first line off if it is the plain frame that came next last time. Else NULL. */
static inline const struct frame_names *frame_reader_take_predicted(struct frame_reader *reader,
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
