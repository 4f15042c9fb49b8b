/* What the files of reference processing share. */
#ifndef LULL_CORE_DISCOVERY_OF_REFERENCES_H
#define LULL_CORE_DISCOVERY_OF_REFERENCES_H

#include "telemetry/telemetry.h"
#include <lull/kit/detail/discovery.h>

#pragma GCC visibility push(hidden)

bool lull_references_init(lull_heap *heap);
void lull_references_begin_marking(lull_heap *heap, unsigned kinds);

/* For the rest of a marking that has only just begun. */
void lull_references_trace_strongly(lull_references *refs);

void lull_discovered_add(const lull_heap *heap, lull_discovered *discovered, unsigned which,
                         const void *item);

/* In the pause in which nothing is grey any more: step 2. Returns false if there is nothing to do.
 */
bool lull_references_begin_clearing(lull_heap *heap);

/* Steps 3 to 5, as a lull_step whose `context` is the heap. It stops for the handshake, and goes on
 * after the second call. */
size_t lull_references_step(void *context, unsigned worker, bool alone);
void lull_references_after_handshake(lull_heap *heap);

/* A step of the stage that the processing is in. */
size_t lull_work_of_stage(lull_heap *heap, unsigned worker, bool alone);

/* Lists the late keys of old vectors. The others are cleaned now, if the marking has ended; or else
 * they are being evacuated, which logs them again. */
void lull_list_late_keys(lull_heap *heap);

/* An evacuation's weak vectors, as pairs of a vector and a slot. Zeroed is the start. */
typedef struct lull_weak_rounds {
    lull_packet *decided, *undecided; /* Whether the value is alive. */
    lull_packet *late_keys;
    unsigned count;
} lull_weak_rounds;

/* After the evacuator's loop. Returns true if it has given the loop more to trace. */
struct lull_evacuator;
bool lull_weak_round(struct lull_evacuator *evacuator, lull_weak_rounds *rounds);

LULL_INLINE size_t waiter_table_bytes(const lull_heap *heap) {
    return lull_range_bytes(&heap->blocks) / LULL_BITMAP_STRIDE * sizeof(void *);
}

LULL_INLINE bool is_strongly_reached(const lull_heap *heap, lull_ref value) {
    const lull_references *refs = heap->references;
    return !lull_is_unreached(heap, value) &&
           !(refs->has_revived && lull_is_object(value) && lull_bitmap_test(refs->revived, value));
}

LULL_INLINE void grey(const lull_heap *heap, lull_stack *stack, lull_ref value) {
    if (lull_is_unreached(heap, value)) lull_stack_push(stack, lull_grey_entry(value));
}

#pragma GCC visibility pop

#endif
