/* The free memory between the objects of pinned blocks, which no moving collector can use. After a
 * full collection mutators allocate old objects there, until the next pause; instead of young ones
 * only if it is most of what is left. Cycles begin in pauses, so none runs meanwhile. Where they do
 * not, the heap's own free lists take these holes, if it has any; or the collector keeps them,
 * as <lull/kit/pinned_holes.h> says. */
#include "spaces/spaces.h"
#include <lull/kit/pinned_holes.h>

static void salvage(lull_heap *heap, uint32_t block) {
    const lull_blocks *blocks = &heap->blocks;
    LULL_ADD(heap->parts.salvaged_bytes,
             blocks->size -
                 lull_bitmap_bytes_set(heap->marks, lull_block_start(blocks, block), blocks->size));
    lull_free_lists_sweep(heap->parts.salvage, block);
    LULL_SET(heap->parts.salvaging, true);
}

static void sweep_into_own_lists(lull_heap *heap, uint32_t block) {
    if (heap->free_lists)
        lull_free_lists_sweep(heap->free_lists, block);
    else
        lull_clear_marks(heap, block);
}

static void forget(void *heap) { lull_pinned_holes_forget(heap); }

bool lull_salvage_init(lull_heap *heap) {
    lull_free_lists *lists = heap->parts.salvage = lull_metadata_new(heap, sizeof *lists);
    heap->up.salvage_block = salvage;
    return lists && lull_free_lists_init_apart(lists, heap) &&
           lull_space_add(heap, (lull_space){heap, .forget = forget});
}

void lull_salvage_into_own_lists(lull_heap *heap) {
    if (!heap->parts.keeps_salvage) heap->up.salvage_block = sweep_into_own_lists;
}

size_t lull_salvaged_bytes(const lull_heap *heap) { return LULL_GET(heap->parts.salvage->bytes); }

void lull_pinned_holes_keep(lull_heap *heap) { heap->parts.keeps_salvage = true; }

void lull_pinned_holes_sweep(lull_heap *heap, uint32_t block) {
    if (lull_has_pinned_holes(heap, block))
        salvage(heap, block);
    else
        lull_clear_marks(heap, block);
}

void lull_pinned_holes_forget(lull_heap *heap) {
    if (heap->parts.salvaging) lull_free_lists_clear(heap->parts.salvage);
    heap->parts.salvaging = false;
    LULL_SET(heap->parts.salvaged_bytes, 0);
}

size_t lull_headroom_with_pinned_holes(const lull_heap *heap, size_t headroom) {
    return lull_salvaged_bytes(heap) + lull_minus(headroom, LULL_GET(heap->parts.salvaged_bytes));
}

void lull_salvage_drop(lull_heap *heap) {
    if (!heap->parts.keeps_salvage) lull_pinned_holes_forget(heap);
}

static bool spans_must_be_young(const lull_heap *heap) {
    return heap->young && lull_lends_spans(heap);
}

void lull_salvage_if_worthwhile(lull_heap *heap) {
    bool is_little = heap->young && lull_salvaged_bytes(heap) <= lull_free_bytes(&heap->blocks);
    if (is_little || spans_must_be_young(heap) || heap->allocate_marked || heap->world.barriers)
        lull_salvage_drop(heap);
}

/* A cycle's own pause may compact, and nobody then asks whether salvaging is worthwhile. */
lull_span lull_salvage_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    if (spans_must_be_young(heap)) return (lull_span){0};
    lull_span span = lull_free_lists_refill(heap->parts.salvage, min_bytes, max_bytes);
    lull_blacken_span(heap, span);
    return span;
}
