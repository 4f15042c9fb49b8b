/* Allocation in the young generation. */
#include <lull/kit/young.h>

static void hold(lull_young *young, uint32_t index, unsigned kind) {
    lull_blocks *blocks = &young->heap->blocks;
    lull_set_kind(blocks, index, kind);
    lull_block_list_push(blocks, &young->blocks, index);
    LULL_ADD(young->held, (size_t)blocks->table[index].run << blocks->shift);
}

static bool open_block(lull_young *young) {
    lull_blocks *blocks = &young->heap->blocks;
    uint32_t index = lull_blocks_take_high(blocks);
    if (index == LULL_NO_BLOCK) return false;
    hold(young, index, LULL_BLOCK_YOUNG);
    LULL_SET(young->eden_used, young->eden_used + lull_span_bytes(young->open));
    young->open = lull_block_span(blocks, index);
    if (young->eden_used <= young->eden_budget / 2) {
        young->evacuator.eden_middle = (uintptr_t)young->open.limit;
        young->older_eden_bytes = young->eden_used;
    }
    return true;
}

/* An empty eden admits anything: collecting it would not help. */
static bool within_budget(const lull_young *young, size_t bytes) {
    return !young->eden_used || young->eden_used + bytes <= young->eden_budget;
}

lull_span lull_young_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    lull_young *young = heap->young;
    lull_span span = {0};
    lull_lock_take(&young->lock);
    if (within_budget(young, min_bytes) &&
        (lull_span_bytes(young->open) >= min_bytes || open_block(young))) {
        /* Many threads get short spans, or a small eden would fill with unused ones. */
        size_t share = young->eden_budget / 4 / LULL_GET(heap->world.mutators) & ~(size_t)7;
        size_t bytes = lull_min(lull_clamp(lull_max(share, 256), min_bytes, max_bytes),
                                lull_span_bytes(young->open));
        span = (lull_span){young->open.cursor, young->open.cursor + bytes};
        young->open.cursor = span.limit;
        LULL_SET(young->eden_used, young->eden_used + bytes);
    }
    lull_lock_drop(&young->lock);
    return span;
}

bool lull_young_admit_large(lull_heap *heap, size_t bytes) {
    lull_young *young = heap->young;
    lull_lock_take(&young->lock);
    bool admitted = within_budget(young, bytes);
    lull_lock_drop(&young->lock);
    return admitted;
}

void lull_young_adopt_large(lull_heap *heap, lull_ref object) {
    lull_young *young = heap->young;
    size_t bytes = lull_round_up(lull_size_at(heap, object), heap->blocks.size);
    lull_lock_take(&young->lock);
    LULL_SET(young->eden_used, young->eden_used + bytes);
    if (lull_type_at(heap, object)->has_refs) {
        LULL_ADD(young->born_old, bytes);
        lull_adopt_large_old(heap, object);
    } else {
        hold(young, lull_block_index(&heap->blocks, object), LULL_BLOCK_YOUNG | LULL_BLOCK_LARGE);
    }
    lull_lock_drop(&young->lock);
}
