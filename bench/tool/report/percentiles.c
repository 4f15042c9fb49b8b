#include "percentiles.h"
#include <math.h>
#include <stdlib.h>

enum { MILLION = 1000000 };

const uint32_t level_per_million[LEVELS] = {500000, 750000, 900000, 950000, 980000, 990000,
                                            995000, 998000, 999000, 999500, 999800, 999900,
                                            999950, 999980, 999990, 999999, MILLION};

/* Enough is when the largest one bounds the true percentile from above, as the end of a 95%
 * interval must: with a chance of 97.5%. */
bool has_enough_samples(size_t level, uint64_t count) {
    return level == LEVEL_MAX ||
           pow((double)level_per_million[level] / MILLION, (double)count) <= 0.025;
}

/* From 1; or 0 if there are too few samples. */
static uint64_t rank_of(size_t level, uint64_t count) {
    uint64_t parts = level_per_million[level];
    if (!has_enough_samples(level, count)) return 0;
    return count / MILLION * parts + (count % MILLION * parts + MILLION - 1) / MILLION;
}

static int by_value(const void *left, const void *right, void *values) {
    int64_t a = ((int64_t *)values)[*(const size_t *)left],
            b = ((int64_t *)values)[*(const size_t *)right];
    return (a > b) - (a < b);
}

size_t *pauses_by_length(const pause_table *pauses) {
    size_t *order = must_allocate(pauses->count * sizeof *order);
    for (size_t i = 0; i < pauses->count; i++) order[i] = i;
    qsort_r(order, pauses->count, sizeof *order, by_value, pauses->ns);
    return order;
}

void pause_percentiles(const pause_table *pauses, double ms[LEVELS]) {
    size_t *order = pauses_by_length(pauses);
    for (size_t level = 0; level < LEVELS; level++) {
        uint64_t rank = rank_of(level, pauses->count);
        ms[level] = rank ? (double)pauses->ns[order[rank - 1]] / 1e6 : NAN;
    }
    if (!pauses->count) ms[LEVEL_MAX] = 0;
    free(order);
}

void latency_percentiles(const latency_table *latency, double max_ms, double ms[LEVELS]) {
    uint64_t steps = 0, seen = 0;
    for (size_t i = 0; i < latency->count; i++) steps += (uint64_t)latency->steps[i];
    for (size_t level = 0, taken = 0; level < LEVELS; level++) {
        uint64_t rank = rank_of(level, steps);
        while (seen < rank) seen += (uint64_t)latency->steps[taken++];
        ms[level] = rank ? fmin((double)latency->up_to_ns[taken - 1] / 1e6, max_ms) : NAN;
    }
}
