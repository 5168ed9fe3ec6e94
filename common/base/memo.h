/*
 * A memo maps keys of any bytes to values of one type, so that a result is worked out only once:
 *
 *     MEMO(stack_id) known = {.keys.max_bytes = 8 << 20};
 *     bool is_new;
 *     stack_id *stack = memo_get(&known, chain, &is_new);
 *     if (is_new)
 *         *stack = resolve(chain);
 *
 * A memo that has reached `max_bytes` forgets everything before it takes a new key, so its values
 * must own no memory. With a limit of 0 it never forgets, and serves as a plain map.
 */
#pragma once

#include "common/base/names.h"

struct memo_keys {
    struct names table;
    size_t max_bytes; /* of keys and values together */
};

/* Empty when zeroed. The value of the key with id n is values.items[n]. */
#define MEMO(type)                                                                                 \
    struct {                                                                                       \
        struct memo_keys keys;                                                                     \
        ARRAY(type) values;                                                                        \
    }

/* For memo_get(): the key's id, which for a new key is the last one. */
name_id memo_intern(struct memo_keys *keys, struct str key, size_t value_size, bool *is_new);

/* A pointer to the key's value, which is zeroed if the key is new. Valid until the next new key. */
#define memo_get(memo, key, is_new)                                                                \
    __extension__({                                                                                \
        name_id id_ = memo_intern(&(memo)->keys, key, sizeof *(memo)->values.items, is_new);       \
        if (*(is_new)) {                                                                           \
            (memo)->values.count = id_;                                                            \
            array_push(&(memo)->values, {0});                                                      \
        }                                                                                          \
        &(memo)->values.items[id_];                                                                \
    })

/* A pointer to the key's value, or NULL if the memo does not have the key. */
#define memo_find(memo, key)                                                                       \
    __extension__({                                                                                \
        name_id id_ = names_find(&(memo)->keys.table, key);                                        \
        id_ == NO_NAME ? NULL : &(memo)->values.items[id_];                                        \
    })

/* The memo's own copy of the key of a value. Valid until the memo forgets. */
#define memo_key(memo, value)                                                                      \
    names_text(&(memo)->keys.table, (name_id)((value) - (memo)->values.items))

/* Forgets everything, and keeps the limit: the memo may be used again. */
#define memo_deinit(memo) (names_deinit(&(memo)->keys.table), array_deinit(&(memo)->values))
