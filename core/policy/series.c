#include "policy/policy.h"

static size_t held(const lull_series *series) {
    return lull_min(series->added, LULL_SERIES_SAMPLES);
}

void lull_series_add(lull_series *series, double sample) {
    double *sorted = series->sorted, *oldest = &series->recent[series->added % LULL_SERIES_SAMPLES];
    size_t gap = held(series);
    if (gap == LULL_SERIES_SAMPLES)
        for (gap = 0; sorted[gap] < *oldest;) gap++;
    *oldest = sample;
    series->added++;
    for (; gap > 0 && sorted[gap - 1] > sample; gap--) sorted[gap] = sorted[gap - 1];
    for (; gap + 1 < held(series) && sorted[gap + 1] < sample; gap++) sorted[gap] = sorted[gap + 1];
    sorted[gap] = sample;
}

double lull_series_high(const lull_series *series, double unknown) {
    return series->added ? series->sorted[held(series) * 9 / 10] : unknown;
}
