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
void lull_listing_flush(lull_heap *heap, lull_listing *listing);

/* For an object that has just been marked. Returns true if its slots have been dealt with. */
bool lull_references_visit(const lull_heap *heap, lull_ref object, lull_stack *stack,
                           lull_listing *listing, bool shared);

/* Greys the loaders that have been touched. Returns whether there were any. */
bool lull_grey_touched_loaders(const lull_heap *heap, lull_stack *stack);

LULL_INLINE lull_reference **waiters_near(const lull_heap *heap, lull_ref key) {
    return &heap->references
                ->waiters[(size_t)((char *)key - heap->blocks.base) / LULL_BITMAP_STRIDE];
}

LULL_INLINE size_t waiter_table_bytes(const lull_heap *heap) {
    return heap->blocks.capacity / LULL_BITMAP_STRIDE * sizeof(lull_reference *);
}

LULL_INLINE bool is_strongly_reached(const lull_heap *heap, lull_ref value) {
    const lull_references *refs = heap->references;
    return !lull_is_unreached(heap, value) &&
           !(refs->has_revived && lull_is_object(value) && lull_bitmap_test(refs->revived, value));
}

LULL_INLINE void grey(const lull_heap *heap, lull_stack *stack, lull_ref value) {
    if (lull_is_unreached(heap, value)) lull_stack_push(stack, (uintptr_t)value);
}

#pragma GCC visibility pop

#endif
