/* One pass over the blocks after a marking, shared by any number of threads. */
#ifndef LULL_KIT_SWEEP_H
#define LULL_KIT_SWEEP_H

#include <lull/kit/heap.h>

/* Deals out the numbers below `end`, each once. Zeroed is finished. */
typedef struct lull_cursor {
    size_t next, end;
} lull_cursor;

LULL_INLINE bool lull_cursor_is_finished(const lull_cursor *cursor) {
    /* Acquire: a cursor may be opened beside its users, by a release of `end`. */
    size_t end = LULL_ACQUIRE(cursor->end);
    return LULL_GET(cursor->next) >= end;
}

/* Claims [*first, *first + result), of up to `count`. */
LULL_INLINE size_t lull_cursor_claim(lull_cursor *cursor, size_t count, size_t *first) {
    if (lull_cursor_is_finished(cursor)) return 0;
    *first = LULL_ADD(cursor->next, count);
    return lull_min(count, lull_minus(LULL_GET(cursor->end), *first));
}

typedef struct lull_sweep {
    lull_heap *heap;
    uint64_t horizon; /* A block that became old after this time is not the marking's to judge. */
    lull_cursor blocks;
    uint64_t freed_bytes;                                    /* In whole blocks, by all sweeps. */
    void (*before_freeing)(lull_heap *heap, uint32_t block); /* Optional. */
} lull_sweep;

/* In the pause that ends the marking, once nothing is being promoted into existing blocks. */
void lull_sweep_begin(lull_sweep *sweep, lull_heap *heap);

/* Takes the next few blocks. It frees those with nothing marked, and shows `visit` the other old
 * ones, with the bytes marked in them. Returns the bytes that it covered; 0 at the end. */
typedef void lull_sweep_visitor(void *context, uint32_t block, size_t live_bytes);
size_t lull_sweep_step(lull_sweep *sweep, lull_sweep_visitor *visit, void *context);

/* The same for one block, which no other thread can claim meanwhile. */
void lull_sweep_block(lull_sweep *sweep, uint32_t index, lull_sweep_visitor *visit, void *context);

#endif
