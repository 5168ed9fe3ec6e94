/*
 * Finds which of many short strings occur in a line, in one pass. Nearly every line of a syslog
 * holds none of the rules' keywords, and so costs no regular expression.
 */
#pragma once

#include "common/base/memory.h"
#include "common/base/pattern.h"

#define PREFILTER_BUCKET_BITS 14

struct prefilter_keyword {
    struct str text;
    row_set rows;
    uint16_t lead; /* how many of its bytes precede the three that were hashed */
    uint16_t next; /* the index + 1 of the next in its bucket, or 0 */
};

/* Empty when zeroed. */
struct prefilter {
    uint16_t buckets[1 << PREFILTER_BUCKET_BITS]; /* a keyword's index + 1, or 0 */
    ARRAY(struct prefilter_keyword) keywords;
};

void prefilter_deinit(struct prefilter *prefilter);

/* The keyword has 4 bytes or more, and must outlive the prefilter. */
void prefilter_add(struct prefilter *prefilter, struct str keyword, unsigned row);

/* The rows that have a keyword in the line. */
row_set prefilter_scan(const struct prefilter *prefilter, struct str line);
