/* Telemetry: the events, totals and counters that every layer above records. */
#ifndef LULL_CORE_TELEMETRY_H
#define LULL_CORE_TELEMETRY_H

#include "telemetry/costs.h"

#pragma GCC visibility push(hidden)

bool lull_events_init(lull_heap *heap);
void lull_events_reset_in_child(lull_heap *heap);
bool lull_counters_init(lull_heap *heap);

/* What a thread may allocate before it tells the heap: enough that short spans do not each cost an
 * atomic addition, and that many threads do not fight over one line. Together they hide at most a
 * 128th of the heap. */
LULL_INLINE size_t lull_reporting_bytes(const lull_heap *heap) {
    unsigned mutators = LULL_GET(heap->world.active_mutators);
    size_t share = mutators > 1 ? LULL_GET(heap->blocks.committed) / 128 / mutators : 0;
    return lull_clamp(share, 4 * LULL_KIB, 512 * LULL_KIB);
}

/* Adds what the thread has allocated to the heap's total. */
void lull_report_allocation(lull_thread *thread);

/* On several nodes, before a span is counted. */
void lull_numa_note_span(lull_thread *thread, lull_span span);
void lull_numa_sample_store(lull_thread *thread, const lull_slot *slot); /* With its barrier on. */

void lull_record_map(const lull_pause *pause);

LULL_INLINE uint64_t lull_markings_ended(const lull_heap *heap) {
    const lull_collection_counts *counts = &heap->stats.collections;
    return LULL_GET(counts->concurrent) + LULL_GET(counts->full);
}

_Noreturn void lull_die_corrupt(const lull_heap *heap, const lull_error *error);

#pragma GCC visibility pop

#endif
