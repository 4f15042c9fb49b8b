/* A distribution of times in constant memory. Count, total and maximum are exact. A quantile is
 * rounded up, by less than 1%, so that it never flatters. */
#ifndef LULL_TOOL_HISTOGRAM_H
#define LULL_TOOL_HISTOGRAM_H

#include <lull/base.h>

/* Buckets for each power of two. */
#define HISTOGRAM_BITS 7
#define HISTOGRAM_BUCKETS ((64 - HISTOGRAM_BITS + 1) << HISTOGRAM_BITS)

typedef struct histogram {
    uint64_t count, total, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

LULL_INLINE size_t histogram_bucket(uint64_t ns) {
    unsigned shift = 63 - HISTOGRAM_BITS - (unsigned)__builtin_clzll(ns | 1 << HISTOGRAM_BITS);
    return ((size_t)shift << HISTOGRAM_BITS) + (ns >> shift);
}

LULL_INLINE void histogram_add(histogram *times, uint64_t ns) {
    times->buckets[histogram_bucket(ns)]++;
    times->count++;
    times->total += ns;
    if (ns > times->max) times->max = ns;
}

void histogram_merge(histogram *into, const histogram *from);

/* No sample in the bucket is longer. */
uint64_t histogram_edge(const histogram *times, size_t bucket);

/* The smallest time that at least `per_million` of the samples do not exceed; 0 without samples. */
uint64_t histogram_quantile(const histogram *times, uint64_t per_million);

enum { P50 = 500000, P99 = 990000, P999 = 999000 };

#endif
