/* A space that never moves its objects. Sweeping a block turns each run of unmarked memory into one
 * hole, so neighbours coalesce by themselves, and chains its holes in address order.
 *
 * A worker takes a whole block's chain and bumps through hole after hole. What is too small for the
 * object in hand goes to the worker's own size-class bins, which it tries first from then on. */
#ifndef LULL_KIT_FREE_LISTS_H
#define LULL_KIT_FREE_LISTS_H

#include <lull/kit/heap.h>

typedef struct lull_hole {
    struct lull_hole *next;
    size_t bytes;
} lull_hole;

#define LULL_HOLE_CLASSES 64

typedef struct lull_hole_cache {
    LULL_CACHE_ALIGNED lull_hole *chain;
    uint64_t occupied; /* Bit n: bins[n] has a hole. */
    lull_hole *bins[LULL_HOLE_CLASSES];
} lull_hole_cache;

typedef struct lull_free_lists {
    lull_heap *heap;
    lull_hole_cache *caches; /* One for each worker. */
    struct lull_block_holes *holes;

    LULL_CACHE_ALIGNED lull_lock lock;
    uint64_t occupied;
    lull_block_list by_largest_hole[LULL_HOLE_CLASSES];
    size_t bytes; /* In the holes of blocks that no worker has taken. */
} lull_free_lists;

bool lull_free_lists_init(lull_free_lists *lists, lull_heap *heap);

/* Forgets every hole; the next sweep finds them again. In a pause. */
void lull_free_lists_clear(lull_free_lists *lists);

/* Lists the holes of a block with live objects in it, and clears its marks. Any thread. */
void lull_free_lists_sweep(lull_free_lists *lists, uint32_t block);

/* Keeps `rest`, and returns a hole of at least `bytes`, or an empty span. */
lull_span lull_free_lists_take(lull_free_lists *lists, unsigned worker, lull_span rest,
                               size_t bytes);

/* Tells the verifier where the holes are. */
void lull_free_lists_declare(const lull_free_lists *lists, lull_verifier *verifier);

#endif
