/*
 * Finds the messages in a line that the rules know. A line mostly holds one message, but a paste
 * that has lost its line feeds holds many:
 *
 *     for (bool found = classifier_first(...); found; found = classifier_next(...))
 */
#pragma once

#include "collapse/kernel/classify/rules.h"
#include "collapse/kernel/unwrap/wrapper.h"
#include "common/input/sink.h"

#define NO_NUMBER UINT64_MAX

/* A message that a rule matched. It points into the text, and is valid until the next match. */
struct log_match {
    struct log_line line;
    const struct log_rule *rule;
    const struct pattern *pattern;
    bool completes_header; /* it is the header of the line before, now with its wrapped end */

    /* What classifier_next() goes on with. */
    row_set candidates;    /* the rules that have a keyword in the line */
    struct str next_words; /* messages that have run together, with no prefix or line break */
    struct str next_lines; /* after those: messages that each may have a prefix */
};

/* The unwrapper must outlive the classifier. */
struct classifier *classifier_create(struct unwrapper *unwrapper);
void classifier_destroy(struct classifier *classifier);

/* The first `prefix_len` bytes are not searched for keywords. Sets `candidates` even if false. */
bool classifier_first(struct classifier *classifier, struct str text, size_t prefix_len,
                      struct log_match *match);
bool classifier_next(struct classifier *classifier, struct log_match *match);

/* Matches two lines as one header that mail has wrapped or a console has broken. */
bool classifier_rejoin(struct classifier *classifier, struct str first, struct str second,
                       struct log_match *match);

/* Whether the line ends in the '=' with which quoted-printable mail breaks a long line. */
bool has_soft_break(struct str line);

/* Empty if the message does not give the field. */
static inline struct str log_match_text(const struct log_match *match, const char *field)
{
    return pattern_named(match->pattern, field);
}

/* NO_NAME if the message does not give the field. */
name_id log_match_name(const struct log_match *match, struct sink *sink, const char *field);

/* NO_NUMBER if the message does not give the field. */
uint64_t log_match_decimal(const struct log_match *match, const char *field);
uint64_t log_match_hex(const struct log_match *match, const char *field);
