/* Changing the size of a heap, and the markings that that takes. */
#ifndef LULL_CORE_SIZING_H
#define LULL_CORE_SIZING_H

#include "control/control.h"

#pragma GCC visibility push(hidden)

typedef struct lull_sizing {
    uint64_t markings_at_resize;

    /* The rest are for a heap that sizes itself. */
    lull_lock lock;
    lull_balance balance;
    size_t headroom;
    uint64_t grown_at_start, grown_before; /* Of the last two markings. */
    uint64_t balanced_ns, full_collections;
} lull_sizing;

bool lull_sizing_init(lull_heap *heap);
void lull_heap_grow_for_cycle(lull_heap *heap);
void lull_heap_resize(lull_heap *heap, size_t bytes);
void lull_heap_shrink(lull_heap *heap, size_t bytes); /* Unless it would gain little. */

bool lull_heap_may_shrink(const lull_heap *heap);

void lull_self_sizing_note_start(lull_heap *heap); /* Of a marking. */
void lull_self_sizing_learn(lull_heap *heap);      /* After one. */
void lull_self_sizing_make_room(lull_heap *heap);  /* Before a collection, in a heap with cycles. */
bool lull_self_sizing_wants_cycle(const lull_heap *heap, lull_occupancy now);

bool lull_overdue_init(lull_heap *heap);

/* Returns 0, or how long to wait before asking again. */
uint64_t lull_ns_until_overdue(const lull_heap *heap);

#pragma GCC visibility pop

#endif
