/*
 * Turns the lines of a call chain into the names of its frames:
 *
 *     2200 add_tax+0x4 (inlined)
 *     2200 Cart::total(int) const+0xb (/opt/Shop (x86)/shop)
 *       cart.cc:31
 *
 * A line is parsed and named once. After that it is found in a cache, which also remembers the
 * line that came next, so that most lines are only compared with what is expected.
 */
#pragma once

#include "collapse/perf/text/debug_frames.h"
#include "common/input/line_cache.h"

/* False if the line does not start with an address. `is_cut` is set if it ends in its module. */
bool frame_line_parse(struct str line, struct perf_frame *frame, bool *is_cut);

/* "  hash.h:9 (inlined)" or "  shop[1084]", which -F +srcline puts below a frame. */
bool source_line_parse(struct str line, struct str *source);

/* The latest address of a chain. perf prints a line for each function that is inlined there. */
struct chain_place {
    uint64_t address;
    bool is_return_address;
    bool is_inlined; /* its latest line says so */
    size_t lines;    /* 0 before the chain's first */
    size_t first;    /* the index of its first frame */
};

struct text_chain {
    struct naming *naming;
    struct debug_frames *debug_frames; /* NULL where frames are not looked up again */

    /* The open chain. */
    struct frame_list frames; /* innermost first */
    struct frame_traits leaf;
    bool is_cut;     /* by --skip-after, so that further lines are passed over */
    uint64_t cookie; /* of the deferred chain that will bring the user frames, or 0 */
    bool in_java;
    bool wants_source; /* the last frame could take a source line */
    struct chain_place place;
    struct buffer line; /* the place's latest, kept only for `debug_frames` */

    struct line_cache caches[2]; /* outside Java and in it, where a line has other names */
    struct buffer key;
    name_list names;
};

void text_chain_init(struct text_chain *chain, struct naming *naming,
                     struct debug_frames *debug_frames);
void text_chain_deinit(struct text_chain *chain);

void text_chain_start(struct text_chain *chain, bool in_java);

/* False if the line is no frame. */
bool text_chain_add_frame(struct text_chain *chain, struct str line);

/* Takes lines off the sink's unread text, for as long as they are the ones that are expected. */
void text_chain_add_expected(struct text_chain *chain);

/* Adds a source line to the last frame. */
void text_chain_add_source(struct text_chain *chain, struct str source);
