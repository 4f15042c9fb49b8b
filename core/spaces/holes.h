/* What sweeping into free lists and allocating from them share. */
#ifndef LULL_CORE_HOLES_H
#define LULL_CORE_HOLES_H

#include <lull/kit/free_lists.h>

enum {
    MIN_HOLE = 24,         /* A smaller one waits until a neighbour dies. */
    SMALL_HOLE = 128,      /* A smaller one is too small for many objects. */
    MAX_EXACT = 256,       /* Up to here each size has a class; then each power of two has. */
    WORTHWHILE_HOLE = 512, /* Blocks with only smaller holes are slow to fill, and go last. */
};

typedef struct lull_block_holes {
    lull_hole *first;
    size_t bytes;
} lull_block_holes;

LULL_INLINE unsigned class_of(size_t bytes) {
    if (bytes <= MAX_EXACT) return (unsigned)bytes / 8;
    return MAX_EXACT / 8 + 1 + lull_log2(bytes) - lull_log2(MAX_EXACT);
}

/* The classes in which every hole has room for `bytes`. */
LULL_INLINE uint64_t classes_for(size_t bytes) { return ~UINT64_C(0) << (class_of(bytes - 8) + 1); }

LULL_INLINE size_t cache_count(const lull_heap *heap) { return heap->settings.workers + 1; }

LULL_INLINE lull_hole *make_hole(lull_span span, lull_hole *next) {
    lull_hole *hole = (lull_hole *)span.cursor;
    LULL_DECLARE_FREE(hole, lull_span_bytes(span));
    LULL_DECLARE_USED(hole, sizeof *hole);
    *hole = (lull_hole){next, lull_span_bytes(span)};
    return hole;
}

#endif
