/* Running totals. */
#include "heap/runtime.h"
#include <errno.h>

lull_stats lull_stats_read(const lull_heap *heap) {
    const lull_stats *stats = &heap->stats;
    const lull_collection_counts *counts = &stats->collections;
    return (lull_stats){.collections = {LULL_GET(counts->young), LULL_GET(counts->mixed),
                                        LULL_GET(counts->concurrent), LULL_GET(counts->full)},
                        .capacity_bytes = heap->blocks.capacity,
                        .committed_bytes = LULL_GET(heap->blocks.committed),
                        .used_bytes =
                            lull_minus(lull_used_bytes(heap), LULL_GET(heap->reserve_bytes)),
                        .peak_live_bytes = LULL_GET(stats->peak_live_bytes),
                        .live_bytes = LULL_GET(stats->live_bytes),
                        .allocated_bytes = LULL_GET(stats->allocated_bytes),
                        .events_dropped = LULL_GET(stats->events_dropped)};
}

bool lull_counter_publish(lull_heap *heap, const char *name, const uint64_t *value) {
    runtime *rt = runtime_of(heap);
    if (rt->counter_count == LULL_MAX_COUNTERS) {
        errno = ENOSPC;
        return false;
    }
    rt->counters[rt->counter_count++] = (struct published_counter){name, value};
    return true;
}

size_t lull_counters_read(const lull_heap *heap, lull_counter counters[LULL_MAX_COUNTERS]) {
    const runtime *rt = runtime_of(heap);
    for (size_t i = 0; i < rt->counter_count; i++)
        counters[i] = (lull_counter){rt->counters[i].name, LULL_GET(*rt->counters[i].value)};
    return rt->counter_count;
}
