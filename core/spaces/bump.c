#include "memory/numa/numa.h"
#include <lull/kit/bump.h>
#include <string.h>

lull_span lull_bump_take_block(const lull_bump_space *space, lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    if (!space->from_top) return lull_blocks_take_old(blocks);
    uint32_t index = lull_blocks_take_high(blocks);
    if (index == LULL_NO_BLOCK) return (lull_span){0};
    if (space->kind)
        lull_set_kind(blocks, index, space->kind);
    else
        lull_block_make_old(blocks, index, 0);
    return lull_block_span(blocks, index);
}

lull_span lull_bump_refill(lull_bump_space *space, lull_heap *heap, size_t min_bytes,
                           size_t max_bytes) {
    /* A load barrier may ask in the child of a fork, where the pool may be half changed. */
    if (lull_is_inherited(heap)) return (lull_span){0};
    lull_lock_take(&space->lock);
    if (heap->blocks.homes > 1) lull_open_at_home(&heap->blocks, &space->other_homes, &space->open);
    if (lull_span_bytes(space->open) < min_bytes) space->open = lull_bump_take_block(space, heap);
    lull_span span = lull_span_cut(&space->open, max_bytes);
    lull_lock_drop(&space->lock);
    return span;
}

lull_span lull_bump_refill_for_copy(lull_bump_space *space, lull_heap *heap, lull_ref original,
                                    size_t min_bytes, size_t max_bytes) {
    const lull_blocks *blocks = &heap->blocks;
    numa_errand before = lull_errand;
    if (blocks->homes > 1 && heap->settings.numa_survivors == SURVIVORS_STAY) {
        lull_errand.has_destination = true;
        lull_errand.destination = lull_home_of(blocks, lull_block_index(blocks, original));
    }
    lull_span span = lull_bump_refill(space, heap, min_bytes, max_bytes);
    lull_errand = before;
    return span;
}

/* A black span is walked as objects and zeroes, and one that is lent is not zeroed for it. */
void lull_blacken_span(lull_heap *heap, lull_span span) {
    if (!span.cursor || !heap->allocate_marked) return;
    if (LULL_GET(heap->lends_spans)) memset(span.cursor, 0, lull_span_bytes(span));
    lull_bitmap_set(heap->marks, span.cursor, lull_span_bytes(span), true);
}
