/* What the marker's loop calls as it discovers references. */
#ifndef LULL_KIT_DISCOVERY_H
#define LULL_KIT_DISCOVERY_H

#include <lull/kit/detail/references.h>
#include <lull/kit/marker.h>

/* One step's unfinished packets. Zeroed is empty. */
typedef struct lull_discovered {
    lull_packet *packets[LULL_LISTS];
} lull_discovered;

void lull_discovered_flush(lull_heap *heap, lull_discovered *discovered);

/* For an object that has just been marked. Returns true if its slots have been dealt with. */
bool lull_references_visit(const lull_heap *heap, lull_ref object, lull_stack *stack,
                           lull_discovered *discovered, bool shared);

/* Looks again at the weak vectors that wait for a key near an object that has just been marked. */
void lull_wake_vectors(const lull_heap *heap, lull_ref object, lull_stack *stack);

/* Greys the loaders that have been touched. Returns whether there were any. */
bool lull_grey_touched_loaders(const lull_heap *heap, lull_stack *stack, lull_heal_hook *heal);

LULL_INLINE void **lull_waiters_near(const lull_heap *heap, lull_ref key) {
    return &heap->references
                ->waiters[(size_t)((char *)key - heap->blocks.base) / LULL_BITMAP_STRIDE];
}

LULL_INLINE bool lull_has_waiters_near(const lull_heap *heap, lull_ref key) {
    return __atomic_load_n(lull_waiters_near(heap, key), __ATOMIC_SEQ_CST);
}

/* The marker has a use of its own for a reference's low bits. */
LULL_INLINE uintptr_t lull_grey_entry(const void *reference) {
    return (uintptr_t)reference & (LULL_REFERENCE_OFFSET % 8 ? ~(uintptr_t)7 : UINTPTR_MAX);
}

#endif
