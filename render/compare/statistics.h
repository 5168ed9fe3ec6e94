/*
 * The quasi-Poisson likelihood-ratio test of the ratio between two means, and its interval. A
 * mean's variance is taken to be the mean times a scale. Where sampling is the only noise, the
 * scale is the weight of one sample.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The two sides of a comparison. They have the numbers of a differential's columns. */
enum side {
    AFTER,
    BEFORE,
    SIDES
};

struct contrast {
    double mean[SIDES];
    double scale[SIDES]; /* INFINITY where the noise is not known */
    size_t freedom;      /* the degrees of freedom of the scales; 0 where they are known */
    double risk;         /* how often the interval may miss the true ratio */
};

static inline double contrast_ratio(const struct contrast *contrast)
{
    return contrast->mean[AFTER] / contrast->mean[BEFORE];
}

/* How many standard errors the data lie from this ratio. */
double contrast_distance(const struct contrast *contrast, double ratio);

/* Whether the ratio lies outside the interval. */
bool contrast_rejects(const struct contrast *contrast, double ratio);

static inline bool contrast_exceeds(const struct contrast *contrast, double ratio)
{
    return contrast_ratio(contrast) > ratio && contrast_rejects(contrast, ratio);
}

/* The lower end of the interval, which may be 0, or the upper, which may be INFINITY. */
double contrast_bound(const struct contrast *contrast, bool is_upper);
