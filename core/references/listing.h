/* What the marker, and the processing after it, call. */
#ifndef LULL_CORE_LISTING_H
#define LULL_CORE_LISTING_H

#include <lull/kit/references.h>

#pragma GCC visibility push(hidden)

/* One step's unfinished packets. Zeroed is empty. */
typedef struct lull_listing {
    lull_packet *packets[LULL_LISTS];
} lull_listing;

void lull_references_begin_marking(lull_heap *heap, unsigned kinds);

/* For the rest of a marking that has only just begun. */
void lull_references_trace_strongly(lull_references *refs);

void lull_listing_add(const lull_heap *heap, lull_listing *listing, unsigned which,
                      const void *item);
void lull_listing_flush(lull_heap *heap, lull_listing *listing);

/* For an object that has just been marked. Returns true if its slots have been dealt with. */
bool lull_references_visit(const lull_heap *heap, lull_ref object, lull_stack *stack,
                           lull_listing *listing, bool shared);

/* A step of the stage that the processing is in. */
size_t lull_work_of_stage(lull_heap *heap, unsigned lane, bool alone);

/* Looks again at the weak vectors that wait for a key near an object that has just been marked. */
void lull_wake_vectors(const lull_heap *heap, lull_ref object, lull_stack *stack);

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

/* Greys the loaders that have been touched. Returns whether there were any. */
bool lull_grey_touched_loaders(const lull_heap *heap, lull_stack *stack);

LULL_INLINE void **waiters_near(const lull_heap *heap, lull_ref key) {
    return &heap->references
                ->waiters[(size_t)((char *)key - heap->blocks.base) / LULL_BITMAP_STRIDE];
}

LULL_INLINE bool has_waiters_near(const lull_heap *heap, lull_ref key) {
    return __atomic_load_n(waiters_near(heap, key), __ATOMIC_SEQ_CST);
}

LULL_INLINE size_t waiter_table_bytes(const lull_heap *heap) {
    return heap->blocks.capacity / LULL_BITMAP_STRIDE * sizeof(void *);
}

LULL_INLINE bool is_strongly_reached(const lull_heap *heap, lull_ref value) {
    const lull_references *refs = heap->references;
    return !lull_is_unreached(heap, value) &&
           !(refs->has_revived && lull_is_object(value) && lull_bitmap_test(refs->revived, value));
}

/* The marker has a use of its own for a reference's low bits. */
LULL_INLINE uintptr_t grey_entry(const void *reference) {
    return (uintptr_t)reference & (LULL_REFERENCE_OFFSET % 8 ? ~(uintptr_t)7 : UINTPTR_MAX);
}

LULL_INLINE void grey(const lull_heap *heap, lull_stack *stack, lull_ref value) {
    if (lull_is_unreached(heap, value)) lull_stack_push(stack, grey_entry(value));
}

#pragma GCC visibility pop

#endif
