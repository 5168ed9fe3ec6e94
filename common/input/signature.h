/* How a kind of input is recognised. Each format has one, in the signature.c of its folder. */
#pragma once

#include "common/base/str.h"

/*
 * A clue is a pattern for one line. Each of a file's first lines votes for the kind of the first
 * clue that it matches. Clues are tried by rank, and then in the order of the kinds.
 */
enum clue_rank {
    CLUE_PROOF,   /* no other kind has such lines */
    CLUE_LAYOUT,  /* the columns that its lines usually have */
    CLUE_CONTENT, /* a proof, unless it stands within another kind's layout */
    CLUE_HINT,    /* its lines look so, but other text may too */
    CLUE_RANKS,
};

struct clue {
    enum clue_rank rank;
    const char *pattern;
};

struct signature {
    const char *verdict; /* for a program that cannot read it: "this is ...; use collapse-perf" */

    const char *const *magics; /* for binary data, what it may start with; ends with NULL */
    const char *start;         /* or a pattern for its first bytes */
    bool (*is_start)(struct str bytes); /* for binary data that has no magic */
    const char *document;               /* for JSON or XML: a pattern for the cleaned first block */
    const struct clue *clues;           /* for text; ends with a zeroed one */

    bool is_log;        /* any program's messages may stand in it */
    bool is_dense;      /* most of its lines are proofs, so a few in a log prove nothing */
    bool may_be_logged; /* programs print it into logs, where even one proof is real */
    bool has_priority;  /* it quotes other kinds, so one proof of it outweighs all of theirs */
    const struct signature *resembles; /* a kind whose proofs are ordinary lines of this one */
};

/* This kind has no signature, since it shows only where a parser meets a broken frame line. */
#define QUOTED_PRINTABLE_VERDICT                                                                   \
    "this is quoted-printable mail; decode it with python3 -m quopri -d"

/* The signatures of collapse/formats.def, which every program is linked with. Ends with NULL. */
extern const struct signature *const format_signatures[];

extern const struct signature folded_signature;
extern const struct signature trace_dat_signature; /* both ftrace formats read it */

static inline bool signature_is_text(const struct signature *signature)
{
    return signature->clues != NULL;
}
