#include "render/compare/statistics.h"

#include <math.h>

/* Bounds are sought between the ratios e^-45 and e^45, which is over 2^64. */
#define MAX_LOG_RATIO 45.0
#define BISECTIONS 32

/* The chance that Student's t is further from 0 than `t`: Abramowitz and Stegun, 26.7.3 and 4. */
static double student_tail(double t, size_t freedom)
{
    double angle = atan(t / sqrt((double)freedom));
    double cosine = cos(angle);
    bool is_odd = freedom % 2;
    double sum = 0;
    double term = is_odd ? cosine : 1;
    for (size_t k = is_odd ? 3 : 2; k <= freedom; k += 2) {
        sum += term;
        term *= cosine * cosine * (double)(k - 1) / (double)k;
    }
    return 1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

/* In a form that stays exact for huge counts. */
static double poisson_deviance(double count, double expected)
{
    double excess = count - expected;
    return 2 * (count > 0 ? count * log1p(fmax(excess / expected, -1 + 1e-15)) - excess : expected);
}

double contrast_distance(const struct contrast *contrast, double ratio)
{
    double before = contrast->mean[BEFORE] / contrast->scale[BEFORE];
    double after = contrast->mean[AFTER] / contrast->scale[AFTER];
    if (before + after <= 0)
        return 0;
    double odds = ratio * contrast->scale[BEFORE] / contrast->scale[AFTER];
    double expected = (before + after) / (1 + odds);
    double deviance = poisson_deviance(before, expected) + poisson_deviance(after, expected * odds);
    return sqrt(fmax(deviance, 0));
}

bool contrast_rejects(const struct contrast *contrast, double ratio)
{
    double distance = contrast_distance(contrast, ratio);
    double chance =
        contrast->freedom ? student_tail(distance, contrast->freedom) : erfc(distance / M_SQRT2);
    return chance < contrast->risk;
}

double contrast_bound(const struct contrast *contrast, bool is_upper)
{
    double inside = fmax(-MAX_LOG_RATIO, fmin(log(contrast_ratio(contrast)), MAX_LOG_RATIO));
    double outside = is_upper ? MAX_LOG_RATIO : -MAX_LOG_RATIO;
    if (inside == outside || !contrast_rejects(contrast, exp(outside)))
        return is_upper ? INFINITY : 0;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (inside + outside) / 2;
        if (contrast_rejects(contrast, exp(middle)))
            outside = middle;
        else
            inside = middle;
    }
    return exp(inside);
}
