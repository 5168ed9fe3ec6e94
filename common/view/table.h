/* A ranking as text: aligned for people, tab-separated for programs, or in Markdown. */
#pragma once

#include "common/io/output.h"
#include "common/view/ranking.h"

struct table_style {
    bool is_tsv;
    bool is_markdown;
    bool is_differential;
    bool shows_relative; /* adds each change as a share of the row's own BEFORE */
    const char *unit;    /* or NULL */
    uint64_t width;      /* at which lines are cut; 0: none */
    enum measure order;
    uint64_t most_rows; /* 0: all */
    weight_t whole;     /* what percentages are of */

    /* If given, the columns are the self weights before and after, and then the caller's own. */
    const char *const *own_headings; /* ends with NULL */
    void (*print_own_cell)(struct buffer *cell, const struct table_style *style, size_t row,
                           size_t column);
    const void *context;
};

/* `subject` heads the column of names. A row with no weight has no figures. */
void table_write(struct output *output, const ranking *rows, const char *subject,
                 const struct table_style *style);

/* Adds "1,200", or for a differential "1,000 -> 1,200 (+200)". `weights` has both columns. */
void table_add_weights(struct buffer *out, const weight_t *weights,
                       const struct table_style *style);

/* Adds text from the input, so that it stays text in this style. */
void table_add_name(struct buffer *out, struct str name, const struct table_style *style);

/* Adds the tree's account to a line: " | redis-server: cpu-clock | 9,990 samples in 10.0 s". */
void table_add_caption(struct buffer *out, const struct tree *tree,
                       const struct table_style *style);
