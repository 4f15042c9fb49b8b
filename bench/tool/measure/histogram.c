#include "histogram.h"

void histogram_merge(histogram *into, const histogram *from) {
    into->count += from->count;
    into->total += from->total;
    if (from->max > into->max) into->max = from->max;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        into->buckets[bucket] += from->buckets[bucket];
}

uint64_t histogram_edge(const histogram *times, size_t bucket) {
    size_t shift = bucket >> HISTOGRAM_BITS ? (bucket >> HISTOGRAM_BITS) - 1 : 0;
    uint64_t edge = ((bucket - (shift << HISTOGRAM_BITS) + 1) << shift) - 1;
    return edge < times->max ? edge : times->max;
}

uint64_t histogram_quantile(const histogram *times, uint64_t per_million) {
    __extension__ unsigned __int128 wanted = (unsigned __int128)times->count * per_million,
                                    seen = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += times->buckets[bucket];
        if (seen && seen * 1000000 >= wanted) return histogram_edge(times, bucket);
    }
    return 0;
}
