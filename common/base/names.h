/*
 * The name table: each distinct string gets the next 32-bit id, from 0.
 * With an array that the id indexes, it is also the map from any bytes to anything.
 */
#pragma once

#include "common/base/arena.h"
#include "common/base/index.h"
#include "common/base/memory.h"

typedef uint32_t name_id;

#define NO_NAME UINT32_MAX

/* Any object's bytes as a key. It must have no padding. */
#define KEY_OF(object) ((struct str){(const char *)&(object), sizeof(object)})

/* Empty when zeroed. Owns copies of the strings. */
struct names {
    ARRAY(struct str) texts;
    struct index index;
    struct arena arena;
};

void names_deinit(struct names *names);

name_id names_intern(struct names *names, struct str text);

/* NO_NAME if the text was never interned. */
name_id names_find(const struct names *names, struct str text);

/* Returns the indexes of `texts`, sorted so that their texts are in byte order. Caller frees. */
name_id *names_sorted(const struct str *texts, size_t count);

/* Valid as long as the table, and followed by a NUL. */
static inline struct str names_text(const struct names *names, name_id id)
{
    return names->texts.items[id];
}

static inline size_t names_count(const struct names *names)
{
    return names->texts.count;
}
