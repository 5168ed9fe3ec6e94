/* From a frame's line to its names: out of the cache, or by the usual cleaning. */
#pragma once

#include "collapse/perf/stage/naming.h"
#include "collapse/perf/text/frame_key.h"
#include "collapse/perf/text/frame_line.h"
#include "common/input/line_cache.h"
#include "common/input/sink.h"

/* What the parser must see to, besides the names. */
enum frame_oddity {
    FRAME_PLAIN,
    FRAME_CUT,     /* the line ends too soon */
    FRAME_INLINED, /* and in want of a module */
    FRAME_COOKIE,  /* no frame, but the key to a deferred chain. It has no names */
};

struct cached_frame {
    struct frame_traits traits;
    uint8_t oddity;
    uint32_t head_len; /* of its key */
    uint32_t name_count;
    name_id names[];
};

struct frame_namer {
    struct naming *naming;
    struct sink *sink;

    struct line_cache caches[2]; /* outside and in Java, where a line has other names */
    struct buffer key;
    name_list names;
};

void frame_namer_deinit(struct frame_namer *namer);

/* NULL if the line is no frame. The result is valid until the next call. */
const struct cached_frame *frame_namer_find(struct frame_namer *namer, struct str line,
                                            bool in_java);

/* The same for the text's first line, which is taken off, if it is the frame that came next last
 * time. */
static inline const struct cached_frame *frame_namer_take_foreseen(struct frame_namer *namer,
                                                                   struct str *text, bool in_java)
{
    struct line_cache *cache = &namer->caches[in_java];
    const struct cached_line *entry = line_cache_foresee(cache);
    if (!entry)
        return NULL;
    const struct cached_frame *frame = (const struct cached_frame *)entry->bytes;
    const char *line = text->data;
    if (!frame_key_take_line((struct frame_key){cached_line_text(entry), frame->head_len}, text))
        return NULL;
    line_cache_follow(cache);
    line_cache_expect(cache, frame_key_variant(line));
    return frame;
}
