/* Matches kernel messages against the rules. */
#pragma once

#include "collapse/kernel/prefilter.h"
#include "collapse/kernel/rules.h"
#include "common/input/sink.h"

#define NO_NUMBER UINT64_MAX

struct classifier {
    struct prefilter prefilter;
    struct pattern_table patterns;
};

/* A message that a rule matched. Valid until the classifier's next match. */
struct log_match {
    const struct log_rule *rule;
    const struct pattern *pattern;
};

/* Fills a zeroed classifier. */
void classifier_init(struct classifier *classifier);
void classifier_deinit(struct classifier *classifier);

/* Tries the rules that the prefilter found keywords of. */
bool classifier_match(struct classifier *classifier, row_set candidates, struct str message,
                      struct log_match *match);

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
