/* From a place in a module to the names of its frames. Each name is cleaned once. */
#pragma once

#include "collapse/native/machine.h"
#include "collapse/perf/stage/naming.h"

/* What decides a frame's names. */
struct frame_key {
    struct module *module; /* NULL where nothing is mapped */
    uint64_t place;
    bool in_java;
    bool shows_inlined;
    bool is_return; /* the place is that of the instruction after a call */
};

/* A real frame, or one that the compiler has inlined into the one before it. */
struct named_frame {
    name_id name;
    struct frame_traits traits;
};

/* Outermost first, and never empty. */
struct frame_span {
    uint32_t first;
    uint32_t count;
};

/* Set the first two and zero the rest. */
struct frames {
    struct modules *modules;
    struct naming *naming;

    ARRAY(struct named_frame) named;
    ARRAY(struct frame_span *) by_symbol; /* two for each module: the second is in_java */
    struct frame_span unmapped;

    /* Where the names depend on more than the symbol. */
    struct names place_keys;
    ARRAY(struct frame_span) places;
    struct names function_keys;
    ARRAY(struct frame_span) functions;

    source_frame_list sources;
    ARRAY(struct frame_span) parts; /* one for each of the sources */
    name_list names;
    struct buffer text;
};

void frames_deinit(struct frames *frames);

/* A span of `frames->named`. Moves the key of a return address back into its call. */
struct frame_span frames_resolve(struct frames *frames, struct frame_key *key);

/* The same where the symbol is known, and nothing else decides the names. */
struct frame_span frames_of_symbol(struct frames *frames, const struct frame_key *key,
                                   uint32_t symbol);
