/* The kinds of input that no collapser reads, each with what to do instead. */
#pragma once

#include "common/input/signature.h"

#define QUOTED_PRINTABLE_VERDICT                                                                   \
    "this is quoted-printable mail; decode it with python3 -m quopri -d"

/* Ends with NULL. */
extern const struct signature *const other_signatures[];

/*
 * Finds the kinds that no signature can tell: text in another encoding, and heaptrack's compressed
 * files. Otherwise returns `kind`, which is what the signatures made of the first bytes, or NULL.
 */
const struct signature *other_kind_of(const struct signature *kind, struct str start,
                                      const char *path);
