/*
 * Which kind of input a source holds. It serves collapse-guess, and lets a program that is given
 * the wrong kind name the right one.
 */
#pragma once

#include "common/input/signature.h"
#include "common/io/source.h"

struct detection {
    const struct signature *kind;  /* NULL if it cannot be told */
    const struct signature *other; /* another kind of which there is proof, or NULL */
    bool is_proven;                /* some line matched a proof of `kind`; see enum clue_rank */
    bool has_text;                 /* more than blank lines, comments and an empty trace's header */
};

/* Whether the source starts as this kind of binary data does. It takes nothing from it. */
bool detect_magic(struct source *source, const struct signature *kind);

/*
 * Judges by the first lines, and takes nothing from the source. It stops early if the first
 * lines are plainly of the `expected` kind, which may be NULL.
 */
struct detection detect_source(struct source *source, const struct signature *expected);

/* The same by every line of the first `size` bytes. */
struct detection detect_source_deeply(struct source *source, size_t size);
