#include "collapse/kernel/classifier.h"

#include "collapse/kernel/wrapper.h"

void classifier_init(struct classifier *classifier)
{
    for (unsigned rule = 0; rule < log_rule_count; rule++) {
        for (struct str keywords = str_from(log_rules[rule].keywords); keywords.len;)
            prefilter_add(&classifier->prefilter, str_take_until(&keywords, '|'), rule);
        pattern_table_add(&classifier->patterns, log_rules[rule].pattern, NULL);
    }
}

void classifier_deinit(struct classifier *classifier)
{
    prefilter_deinit(&classifier->prefilter);
    pattern_table_deinit(&classifier->patterns);
}

bool classifier_match(struct classifier *classifier, row_set candidates, struct str message,
                      struct log_match *match)
{
    size_t row;
    match->pattern = pattern_table_match(&classifier->patterns, candidates,
                                         str_head(message, MAX_MATCHED), &row);
    if (!match->pattern && message.len > MAX_MATCHED) {
        /* Enough to note a frame that stands beyond what was searched. */
        struct str from_offset = str_skip(message, str_find(message, STR("+0x")));
        match->pattern = pattern_table_match(&classifier->patterns, candidates,
                                             str_head(from_offset, MAX_MATCHED), &row);
    }
    match->rule = match->pattern ? &log_rules[row] : NULL;
    return match->pattern;
}

name_id log_match_name(const struct log_match *match, struct sink *sink, const char *field)
{
    struct str text = log_match_text(match, field);
    return text.len ? sink_name(sink, text) : NO_NAME;
}

uint64_t log_match_decimal(const struct log_match *match, const char *field)
{
    uint64_t number;
    return str_to_u64(log_match_text(match, field), &number) ? number : NO_NUMBER;
}

uint64_t log_match_hex(const struct log_match *match, const char *field)
{
    uint64_t number;
    return str_hex_to_u64(log_match_text(match, field), &number) ? number : NO_NUMBER;
}
