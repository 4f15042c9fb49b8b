/* Telemetry: the events, totals and counters that every layer above records. */
#ifndef LULL_CORE_TELEMETRY_H
#define LULL_CORE_TELEMETRY_H

#include "memory/memory.h"

#pragma GCC visibility push(hidden)

bool lull_events_init(lull_heap *heap);
bool lull_counters_init(lull_heap *heap);

/* Adds what the thread has allocated to the heap's total. */
void lull_report_allocation(lull_thread *thread);

/* On several nodes, before a span is counted. */
void lull_numa_note_span(lull_thread *thread, lull_span span);

void lull_record_map(const lull_pause *pause);

LULL_INLINE uint64_t lull_markings_ended(const lull_heap *heap) {
    const lull_collection_counts *counts = &heap->stats.collections;
    return LULL_GET(counts->concurrent) + LULL_GET(counts->full);
}

_Noreturn void lull_die_corrupt(const lull_heap *heap, const lull_error *error);

#pragma GCC visibility pop

#endif
