/*
 * A map that is printed at intervals mostly has the same keys each time. So once one has been
 * printed again, an entry's text up to its value is looked up whole.
 */
#pragma once

#include "common/input/line_cache.h"
#include "common/profile/sample.h"

/* What reading a key's lines came to. */
struct known_key {
    uint32_t map; /* an index */
    stack_id stack;
    uint32_t lines;
};

/* Empty when zeroed. */
struct reprints {
    bool are_expected;
    struct line_cache keys;

    struct buffer new_key; /* that is being read line by line, to be learnt */
    uint64_t first_line;
};

void reprints_deinit(struct reprints *reprints);

/*
 * If the text starts with a known key and a whole number, takes them off. Otherwise NULL, and the
 * key is noted as new. `first_line` is the number of the text's first.
 */
const struct known_key *reprints_take(struct reprints *reprints, struct str *text,
                                      uint64_t first_line, uint64_t *value);

/* After an entry that was read line by line. Learns it, if its lines are those of the new key. */
void reprints_learn(struct reprints *reprints, uint64_t first_line, struct known_key key);

/* For a line that does more than add to the entry. */
static inline void reprints_drop_new_key(struct reprints *reprints)
{
    reprints->new_key.len = 0;
}
