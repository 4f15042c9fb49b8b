/* A space that is only ever filled: spans are cut from one block after another. */
#ifndef LULL_KIT_BUMP_H
#define LULL_KIT_BUMP_H

#include <lull/kit/heap.h>

/* Zeroed is empty, and fills the heap from the bottom. */
typedef struct lull_bump_space {
    lull_lock lock;
    lull_span open; /* Empty it in a pause that moves or frees objects. */
    bool from_top;
    unsigned kind; /* Of its blocks, if they come from the top and are not old. */
    lull_node_spans other_homes;
} lull_bump_space;

/* A whole block, from the space's end of the heap. */
lull_span lull_bump_take_block(const lull_bump_space *space, lull_heap *heap);

/* For the descriptor's `refill`. Any thread. */
lull_span lull_bump_refill(lull_bump_space *space, lull_heap *heap, size_t min_bytes,
                           size_t max_bytes);

/* The same for a copy of `original`: on its node, unless survivors are to follow the thread. */
lull_span lull_bump_refill_for_copy(lull_bump_space *space, lull_heap *heap, lull_ref original,
                                    size_t min_bytes, size_t max_bytes);

/* Marks a mutator's span whole, if the heap allocates marked. */
void lull_blacken_span(lull_heap *heap, lull_span span);

#endif
