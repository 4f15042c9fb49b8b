/* One figure over the repeats of a run, in constant memory, and what can be said of its mean.
 *
 * Each interval is Student's, or Welch's, on a scale on which the figure has no bounds. The
 * standard error gets there by the delta method, so single runs may lie on a bound. */
#ifndef LULL_REPORT_SAMPLE_H
#define LULL_REPORT_SAMPLE_H

#include <stddef.h>

typedef struct sample {
    size_t count;
    double mean, squares; /* of the distances from the mean */
} sample;

/* A value and its 95% confidence interval. NaN stands for unknown. */
typedef struct estimate {
    double value, low, high;
} estimate;

/* One NaN makes the mean unknown: that of only the runs which had a figure would be biased. */
void sample_add(sample *self, double value);

/* Of a figure that is never negative, on the scale of its logarithm. One run gives no interval. */
estimate sample_mean(const sample *self);

/* Of one from 0 to 100, on the scale of its logit. */
estimate sample_mean_percentage(const sample *self);

/* The mean of `self` over that of `other`, with Fieller's interval. That has no upper end if the
 * other mean may be zero. */
estimate sample_ratio(const sample *self, const sample *other);

/* A product of means, some of them inverted, over independent samples. Zeroed is empty. */
typedef struct mean_product {
    double logarithm, variance;
    double spread; /* Welch and Satterthwaite's sum, which gives the degrees of freedom. */
} mean_product;

void mean_product_add(mean_product *self, const sample *factor, double power);

/* With `count` ratios in the product, their geometric mean. */
estimate mean_product_root(const mean_product *self, size_t count);

/* By how many percent it is above `base`. */
estimate estimate_excess(estimate self, double base);

#endif
