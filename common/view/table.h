/* A ranking as text: aligned for people, or tab-separated for programs. */
#pragma once

#include "common/io/output.h"
#include "common/view/ranking.h"

struct table_style {
    bool is_tsv;
    bool is_differential;
    bool shows_relative; /* adds each change as a share of the row's own BEFORE */
    const char *unit;    /* or NULL */
    uint64_t width;      /* at which lines are cut; 0: none */
    enum measure order;
    uint64_t most_rows; /* 0: all */
    weight_t whole;     /* what percentages are of */
};

/* `subject` heads the column of names. A row with no weight has no figures. */
void table_write(struct output *output, const ranking *rows, const char *subject,
                 const struct table_style *style);

/* Adds "1,200", or for a differential "1,000 -> 1,200 (+200)". `weights` has both columns. */
void table_add_weights(struct buffer *out, const weight_t *weights,
                       const struct table_style *style);
