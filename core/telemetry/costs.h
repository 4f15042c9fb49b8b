/* The books of the collector's CPU time. Totals are always kept, and accounts with a profiler. */
#ifndef LULL_CORE_COSTS_H
#define LULL_CORE_COSTS_H

#include "memory/memory.h"
#include <lull/profile.h>

#pragma GCC visibility push(hidden)

/* Brackets work on the calling thread. What an inner pair has measured is left out. */
lull_cost lull_cost_begin(const lull_heap *heap);
lull_cost lull_cost_end(const lull_heap *heap, const lull_cost *begun);

LULL_INLINE void lull_cost_add(lull_cost *sum, const lull_cost *part) {
    sum->cpu_ns += part->cpu_ns;
    for (unsigned i = 0; i < LULL_MAX_PERF_EVENTS; i++) sum->events[i] += part->events[i];
}

/* The fields are those of a lull_account. */
typedef struct lull_charge {
    const char *kind, *phase;
    lull_cost work;
    uint64_t serial_ns, critical_ns;
} lull_charge;

void lull_charge_pause(lull_heap *heap, const lull_charge *charge);
void lull_charge_concurrent(lull_heap *heap, const lull_charge *charge);

LULL_INLINE bool lull_is_profiled(const lull_heap *heap) {
    return LULL_UNLIKELY(heap->parts.profiler);
}

bool lull_profiler_init(lull_heap *heap, lull_error *error);

/* The first is for whenever a thread turns to this heap, and the second for a mutator's detaching.
 */
void lull_profiler_meet_thread(const lull_heap *heap);
void lull_profiler_part_with_thread(const lull_heap *heap);
void lull_profiler_reset_in_child(const lull_heap *heap);

#pragma GCC visibility pop

#endif
