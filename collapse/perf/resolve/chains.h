/*
 * Turns call chains into stacks. The callers of a sample repeat far more than the sampled address
 * does, so a run of raw return addresses is looked up whole, before any of them is resolved.
 */
#pragma once

#include "collapse/native/machine.h"
#include "collapse/perf/resolve/frames.h"

/* The part of a sample's chain that lies in the kernel, or in the process. */
struct chain_part {
    struct str addresses; /* words, innermost first */
    const struct maps *maps;
    bool shows_inlined;
    bool has_returns; /* all but the first are return addresses, and so lie after their calls */
};

/* A stack so far, going inward. */
struct partial_stack {
    stack_id root; /* the event's, at which --skip-after starts again */
    stack_id id;
    bool in_java;
    bool lacks_symbol;
    bool depends_on_time; /* a JIT may put other code at one of its addresses */
};

struct chains {
    struct machine *machine;
    struct sink *sink;
    struct frames frames;

    struct names runs;
    ARRAY(stack_id) run_ends;
    struct buffer key;
};

void chains_init(struct chains *chains, struct machine *machine, struct naming *naming);
void chains_deinit(struct chains *chains);

/* Adds the frames of a span of `chains->frames` to the stack. */
void chains_push_span(struct chains *chains, struct partial_stack *stack, struct frame_span span);

/* Adds those of all the part's addresses but the innermost. */
void chains_push_callers(struct chains *chains, struct partial_stack *stack,
                         const struct chain_part *part);

/* Adds those of all its addresses. */
void chains_push(struct chains *chains, struct partial_stack *stack, const struct chain_part *part);
