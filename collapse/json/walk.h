/*
 * Streams a JSON document past a table of rules, which say what each value is by where it stands:
 *
 *     {AT(DOCUMENT), "nodes", NODES}, {AT(NODES), ANY_KEY, NODE}, {AT(NODE), "id", NODE_ID}
 *
 * A value that no rule reaches is skipped, with all that is in it.
 */
#pragma once

#include "common/io/source.h"

#define MAX_PLACES 64
#define DOCUMENT_PLACE 0
#define AT(place) (UINT64_C(1) << (place))

/* Each item of an array, or each member of an object. */
#define ANY_KEY NULL

struct json_rule {
    uint64_t parents;
    const char *key;
    unsigned place;
};

struct json_visitor {
    const struct json_rule *rules; /* ends with a zeroed one */

    /* For an object or an array. `key` is empty unless the rule has ANY_KEY. */
    void (*enter)(void *state, unsigned place, struct str key);
    void (*leave)(void *state, unsigned place);

    /* For a string or a number, which writers mix freely. */
    void (*value)(void *state, unsigned place, struct str text);
};

/*
 * Reports on the source what is wrong with it. A document that is an array may lack its end, as
 * the trace event format allows. Returns false if that end has cut an item.
 */
bool json_walk(struct source *source, const struct json_visitor *visitor, void *state);
