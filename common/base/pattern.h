/* Regular expressions: PCRE2 on bytes, JIT-compiled. A pattern serves one thread at a time. */
#pragma once

#include "common/base/buffer.h"

struct pattern;

/* For a user's pattern. On NULL, `error` has gained PCRE2's message and the position. */
struct pattern *pattern_compile(struct str source, struct buffer *error);

/* For a pattern of our own, where an error is a bug. It is compiled from `source` on first use. */
struct pattern *pattern_builtin(const char *source);

/* Does nothing for NULL. */
void pattern_destroy(struct pattern *pattern);

bool pattern_match(struct pattern *pattern, struct str subject);

/* A group of the last match, within its subject; empty if it took no part. 0 is the whole. */
struct str pattern_group(const struct pattern *pattern, unsigned group);

/* What follows the last match in its subject. */
struct str pattern_after(const struct pattern *pattern);

/* As pattern_group(), for "(?<name>...)"; also empty if the pattern has no such group. */
struct str pattern_named(const struct pattern *pattern, const char *name);

/* Adds the subject to `out` with the first match replaced, or all. `text` may use $1. */
void pattern_replace(struct pattern *pattern, struct str subject, struct str text, bool all,
                     struct buffer *out);

/*
 * Whether a match or replacement ever failed rather than missed (a backtracking limit, a bad $1),
 * in which case `error` gains PCRE2's message. Ask after using a user's pattern.
 */
bool pattern_failed(const struct pattern *pattern, struct buffer *error);

/* A bit for each row of a pattern_table. */
typedef unsigned __int128 row_set;

#define MAX_PATTERN_ROWS 128
#define ROW_BIT(row) ((row_set)1 << (row))
#define ALL_ROWS (~(row_set)0)

/* Built-in patterns that are tried in order. Empty when zeroed. */
struct pattern_table {
    size_t count;
    struct pattern *patterns[MAX_PATTERN_ROWS];
    row_set by_first_byte[256];
};

/* Adds a row that is tried on subjects that start with one of `first_bytes`, or on all if NULL. */
void pattern_table_add(struct pattern_table *table, const char *source, const char *first_bytes);

void pattern_table_deinit(struct pattern_table *table);

/* The pattern of the first of the `candidates` that matches, or NULL. Sets `row` to its index. */
const struct pattern *pattern_table_match(struct pattern_table *table, row_set candidates,
                                          struct str subject, size_t *row);
