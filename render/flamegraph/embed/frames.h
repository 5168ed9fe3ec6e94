/*
 * The frames that the viewer gets. That is all of them, unless --minwidth was given or they are
 * more than the limit. Each run of neighbours that are cut becomes one frame named "[omitted]",
 * which has their whole weight, so the totals of their callers stay exact.
 */
#pragma once

#include "render/flamegraph/embed/names.h"
#include "render/flamegraph/graph.h"

/* Which frames are left out. The arrays have an element for each frame of the layout. */
struct cut {
    bool *is_kept;       /* a kept frame's parent is kept too */
    uint32_t *positions; /* the index of the embedded frame that has this frame's weight */
    size_t count;        /* of embedded frames, with the root */
    struct buffer note;  /* a sentence on what was cut, if anything was */
};

void cut_init(struct cut *cut, const struct graph *graph, struct notes *notes);
void cut_deinit(struct cut *cut);

/* Adds the frames' part of profile-numbers. */
void embed_frames(struct buffer *out, const struct graph *graph, const struct cut *cut,
                  const struct embedded_names *names, weight_t divisor);

/* Adds one number, in the digits that embed.h describes. */
static inline void embed_number(struct buffer *out, weight_t number)
{
    enum {
        DIGIT_BITS = 5,
        RADIX = 1 << DIGIT_BITS
    };
    if (number < RADIX) {
        buffer_add_byte(out, (char)('?' + number));
        return;
    }
    size_t len = 1;
    for (weight_t rest = number; (rest >>= DIGIT_BITS);)
        len++;
    char *digits = buffer_reserve(out, len);
    out->len += len;
    for (unsigned more = 0; len--; more = RADIX, number >>= DIGIT_BITS)
        digits[len] = (char)('?' + more + (unsigned)number % RADIX);
}
