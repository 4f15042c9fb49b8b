/* Running totals. */
#include "telemetry/telemetry.h"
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
                        .events_dropped = LULL_GET(stats->events_dropped),
                        .pause_cpu_ns = LULL_GET(stats->pause_cpu_ns),
                        .concurrent_cpu_ns = LULL_GET(stats->concurrent_cpu_ns),
                        .mutator_samples = LULL_GET(stats->mutator_samples),
                        .barrier_samples = LULL_GET(stats->barrier_samples)};
}

typedef struct lull_counter_table {
    size_t count;
    struct published_counter {
        const char *name;
        const uint64_t *value;
    } entries[LULL_MAX_COUNTERS];
} counter_table;

bool lull_counters_init(lull_heap *heap) {
    return (heap->parts.counters = lull_metadata_new(heap, sizeof(counter_table)));
}

bool lull_counter_publish(lull_heap *heap, const char *name, const uint64_t *value) {
    counter_table *table = heap->parts.counters;
    if (table->count == LULL_MAX_COUNTERS) {
        errno = ENOSPC;
        return false;
    }
    table->entries[table->count++] = (struct published_counter){name, value};
    return true;
}

size_t lull_counters_read(const lull_heap *heap, lull_counter counters[LULL_MAX_COUNTERS]) {
    const counter_table *table = heap->parts.counters;
    for (size_t i = 0; i < table->count; i++)
        counters[i] = (lull_counter){table->entries[i].name, LULL_GET(*table->entries[i].value)};
    return table->count;
}

const char *lull_promotion_counter(lull_promotion reason) {
    static const char *const names[LULL_PROMOTIONS] = {
        "promoted_by_age_bytes", "promoted_by_dynamic_age_bytes", "promoted_by_overflow_bytes",
        "promoted_early_bytes",  "promoted_for_marking_bytes",    "promoted_in_place_bytes"};
    return names[reason];
}
