/*
 * Turns the addresses of a call chain into a stack of named frames. One address may stand for
 * several frames, where functions are inlined.
 *
 * Each name is worked out once, and a small cache holds the frames of recent callers. The callers
 * in a long chain by frame pointers repeat often, so they are first looked up as a whole.
 */
#pragma once

#include "collapse/perf/records/callchain.h"
#include "collapse/perf/stage/naming.h"

struct named_frame {
    name_id name;
    struct frame_traits traits;
};

/* The frames of one address, as a part of `named`: outermost first, and never none. */
struct frame_span {
    uint32_t first;
    uint32_t count;
};

/* All that decides the frames of an address. */
struct site {
    struct code_place at;
    bool in_java;
    bool shows_inlined;
};

/* The frames that a caller had when it was last seen, in the same maps and kind of chain. */
struct recent_caller {
    uint64_t address;
    uint64_t context;
    struct frame_span span;
};

/* An address in generated code that had no name when it was first hit, at `time`. */
struct late_site {
    struct site site;
    uint64_t time;
    struct frame_span span; /* empty until frames_name_late() */
};

/* A stack while it grows from its root inward. */
struct growing_stack {
    stack_id id;
    struct frame_traits leaf;
    bool in_java;
    bool is_cut;     /* --skip-after has dropped the root and the outer frames */
    bool may_change; /* a JIT may later put other code at one of its addresses */
};

/* The stack to which a list of callers has led. */
struct known_callers {
    stack_id stack; /* EMPTY_STACK if the callers have to be resolved each time */
    bool is_cut;
};

struct frames {
    struct machine *machine;
    struct naming *naming;

    ARRAY(struct named_frame) named;
    ARRAY(struct frame_span *) by_symbol; /* two tables for each module: outside Java and in it */
    struct frame_span unsampled[3];       /* of the addresses from UNSAMPLED_KERNEL on */
    struct frame_span unmapped;
    struct recent_caller *recent;     /* by a hash; a newer address replaces an older one */
    MEMO(struct frame_span) by_place; /* where the names depend on more than the symbol */
    MEMO(struct frame_span) by_inlined_function;
    MEMO(struct known_callers) by_callers;
    MEMO(struct frame_span) by_generated;
    ARRAY(struct late_site) late;

    /* Room to work in. */
    source_frame_list sources;
    ARRAY(struct frame_span) source_spans;
    name_list names;
    struct buffer text;
};

void frames_init(struct frames *frames, struct machine *machine, struct naming *naming);
void frames_deinit(struct frames *frames);

/* Adds all frames of the chain to the stack, of which `id` and `in_java` are set. */
void frames_push_chain(struct frames *frames, const struct callchain *chain,
                       struct growing_stack *stack);

/*
 * A live source calls this before it writes the tree. A JIT may name its code long after that has
 * run, so such frames have had stand-ins. Their weight now moves to stacks with the true names.
 */
void frames_name_late(struct frames *frames);
