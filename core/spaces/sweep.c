#include "memory/memory.h"
#include <lull/kit/sweep.h>

enum { STEP_BLOCKS = 4 };

void lull_sweep_begin(lull_sweep *sweep, lull_heap *heap) {
    lull_packs_retire(heap);
    sweep->heap = heap;
    sweep->horizon = heap->blocks.clock;
    sweep->blocks = (lull_cursor){0, heap->blocks.extent};
}

static size_t marked_bytes(const lull_heap *heap, uint32_t index, unsigned kind) {
    char *start = lull_block_start(&heap->blocks, index);
    if (!(kind & LULL_BLOCK_LARGE))
        return lull_bitmap_bytes_set(heap->marks, start, heap->blocks.size);
    return lull_bitmap_test(heap->marks, start) ? lull_size_at(heap, start) : 0;
}

static void count_as_found(lull_heap *heap, size_t garbage) {
    size_t unswept = LULL_GET(heap->unswept_garbage);
    while (unswept && !LULL_CAS(heap->unswept_garbage, unswept, lull_minus(unswept, garbage))) {
    }
}

/* Outside pauses, only the thread that claims an old block frees it, so its entry holds still. */
void lull_sweep_block(lull_sweep *sweep, uint32_t index, lull_sweep_visitor *visit, void *context) {
    lull_blocks *blocks = &sweep->heap->blocks;
    unsigned kind = lull_kind_of(blocks, index);
    if (!(kind & LULL_BLOCK_OLD) || LULL_GET(blocks->table[index].born) > LULL_GET(sweep->horizon))
        return;
    lull_interleave("sweep-block");
    size_t live = marked_bytes(sweep->heap, index, kind),
           whole = (size_t)blocks->table[index].run << blocks->shift;
    count_as_found(sweep->heap, whole - live);
    if (live) {
        visit(context, index, live);
    } else {
        LULL_ADD(sweep->freed_bytes, whole);
        if (sweep->before_freeing) sweep->before_freeing(sweep->heap, index);
        lull_blocks_free(blocks, index);
    }
}

size_t lull_sweep_step(lull_sweep *sweep, lull_sweep_visitor *visit, void *context) {
    size_t first = 0, count = lull_cursor_claim(&sweep->blocks, STEP_BLOCKS, &first);
    for (uint32_t index = (uint32_t)first; index < first + count; index++)
        lull_sweep_block(sweep, index, visit, context);
    return count << sweep->heap->blocks.shift;
}
