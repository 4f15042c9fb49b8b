/* What sweeping into free lists and allocating from them share. */
#ifndef LULL_CORE_HOLES_H
#define LULL_CORE_HOLES_H

#include "spaces/spaces.h"
#include <string.h>

#define INDEX_LOCK "index of holes"

enum {
    MIN_HOLE = 24,         /* A smaller one waits until a neighbour dies. */
    SMALL_HOLE = 128,      /* A smaller one is too small for many objects. */
    MAX_EXACT = 256,       /* Up to here each size has a class; then each power of two has. */
    WORTHWHILE_HOLE = 512, /* Blocks with only smaller holes are slow to fill, and go last. */
};

typedef struct lull_block_holes {
    lull_hole *first;
    size_t bytes, largest;
} lull_block_holes;

LULL_INLINE unsigned class_of(size_t bytes) {
    if (bytes <= MAX_EXACT) return (unsigned)bytes / 8;
    return MAX_EXACT / 8 + 1 + lull_log2(bytes) - lull_log2(MAX_EXACT);
}

/* The classes in which every hole has room for `bytes`. */
LULL_INLINE uint64_t classes_for(size_t bytes) { return ~UINT64_C(0) << (class_of(bytes - 8) + 1); }

LULL_INLINE size_t cache_count(const lull_heap *heap) {
    return (heap->settings.workers + 1) * heap->blocks.homes;
}

LULL_INLINE lull_hole_cache *cache_at_home(const lull_free_lists *lists, size_t worker) {
    const lull_heap *heap = lists->heap;
    if (LULL_LIKELY(heap->blocks.homes == 1)) return &lists->caches[worker];
    return &lists->caches[lull_find_home(&heap->blocks) * (heap->settings.workers + 1) + worker];
}

LULL_INLINE void index_block(const lull_free_lists *lists, lull_hole_index *index,
                             unsigned size_class, uint32_t block) {
    lull_block_list_push(&lists->heap->blocks, &index->by_largest_hole[size_class], block);
    LULL_SET(index->occupied, index->occupied | UINT64_C(1) << size_class);
}

LULL_INLINE lull_hole_index *indexes_end(const lull_free_lists *lists) {
    return lists->indexes + (size_t)lists->stripes * lists->heap->blocks.homes;
}

LULL_INLINE void lock_indexes(const lull_free_lists *lists) {
    for (lull_hole_index *index = lists->indexes; index < indexes_end(lists); index++)
        lull_lock_take_as(&index->lock, INDEX_LOCK);
}

LULL_INLINE void unlock_indexes(const lull_free_lists *lists) {
    for (lull_hole_index *index = lists->indexes; index < indexes_end(lists); index++)
        lull_lock_drop(&index->lock);
}

LULL_INLINE void empty_index(lull_hole_index *index) {
    LULL_SET(index->occupied, 0);
    memset(index->by_largest_hole, 0, sizeof index->by_largest_hole);
}

/* The calling thread's home, or a neighbour if it must spill. */
__attribute__((visibility("hidden"))) unsigned lull_home_with_holes(const lull_free_lists *lists,
                                                                    uint64_t classes);

__attribute__((visibility("hidden"))) void
lull_holes_count_if_spilled(const lull_free_lists *lists, const lull_block_holes *taken);

LULL_INLINE lull_hole *make_hole(lull_span span, lull_hole *next) {
    lull_hole *hole = (lull_hole *)span.cursor;
    LULL_DECLARE_FREE(hole, lull_span_bytes(span));
    LULL_DECLARE_USED(hole, sizeof *hole);
    *hole = (lull_hole){next, lull_span_bytes(span)};
    return hole;
}

#endif
