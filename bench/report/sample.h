/* One figure over the repeats of a run, in constant memory, and what can be said of its mean. */
#ifndef LULL_REPORT_SAMPLE_H
#define LULL_REPORT_SAMPLE_H

#include <stddef.h>

typedef struct sample {
    size_t count;
    double mean, squares; /* of the distances from the mean */
} sample;

/* A value and its 95% confidence interval, value ± margin. NaN stands for unknown. */
typedef struct estimate {
    double value, margin;
} estimate;

/* One NaN makes the mean unknown: that of only the runs which had a figure would be biased. */
void sample_add(sample *self, double value);

/* By Student's t. One run gives no margin. */
estimate sample_mean(const sample *self);

/* The mean of `self` less that of `other`, by Welch's t. */
estimate sample_difference(const sample *self, const sample *other);

estimate estimate_scaled(estimate self, double factor);

#endif
