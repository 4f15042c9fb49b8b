/* A space that is only ever filled: spans are cut from one old block after another. */
#ifndef LULL_KIT_BUMP_H
#define LULL_KIT_BUMP_H

#include <lull/kit/heap.h>

/* Zeroed is empty, and fills the heap from the bottom. */
typedef struct lull_bump_space {
    lull_lock lock;
    lull_span open; /* Empty it in a pause that moves or frees objects. */
    bool from_top;
    lull_node_spans other_homes;
} lull_bump_space;

/* A whole block, from the space's end of the heap. */
lull_span lull_bump_take_block(const lull_bump_space *space, lull_heap *heap);

/* For the descriptor's `refill`. Any thread. */
lull_span lull_bump_refill(lull_bump_space *space, lull_heap *heap, size_t min_bytes,
                           size_t max_bytes);

#endif
