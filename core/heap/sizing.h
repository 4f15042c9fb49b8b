/* Changing the size of a heap. */
#ifndef LULL_CORE_SIZING_H
#define LULL_CORE_SIZING_H

#include "heap/runtime.h"
#include <lull/kit/cycle.h>

#pragma GCC visibility push(hidden)

void lull_heap_resize(lull_heap *heap, size_t bytes);
void lull_heap_shrink(lull_heap *heap, size_t bytes); /* Unless it would gain little. */

bool lull_heap_may_shrink(const lull_heap *heap);

void lull_self_sizing_init(runtime *rt);
void lull_self_sizing_note_start(lull_heap *heap); /* Of a marking. */
void lull_self_sizing_learn(lull_heap *heap);      /* After one. */
void lull_self_sizing_make_room(lull_heap *heap);  /* Before a collection, in a heap with cycles. */
bool lull_self_sizing_wants_cycle(const lull_heap *heap, lull_occupancy now);

/* The first is for each marking. The second returns 0, or how long to wait before asking again. */
void lull_overdue_note_start(lull_heap *heap);
uint64_t lull_ns_until_overdue(const lull_heap *heap);

#pragma GCC visibility pop

#endif
