#include "tracing/collection_set.h"
#include "tracing/tracing.h"
#include <string.h>

enum { LEAST_GAP = 256, BLOCKS_PER_PIECE = 1024 };

/* Were each made old, a few pinned objects could take a block each, and so the whole heap. */
static bool keeps_young(lull_evacuator *evacuator, lull_block *block) {
    bool keeps = block->pins && !block->is_crowded && !evacuator->whole_heap &&
                 evacuator->pinned_block_limit &&
                 LULL_ADD(evacuator->pinned_blocks, 1) < evacuator->pinned_block_limit;
    block->is_crowded = false;
    return keeps;
}

static void list_gaps(lull_evacuator *evacuator, uint32_t index) {
    lull_heap *heap = evacuator->heap;
    lull_blocks *blocks = &heap->blocks;
    char *end = lull_block_end(blocks, index);
    size_t listed = 0;
    for (lull_span gap = {NULL, lull_block_start(blocks, index)}; gap.limit < end;) {
        gap.cursor = lull_bitmap_find(heap->marks, gap.limit, end, false);
        gap.limit = lull_bitmap_find(heap->marks, gap.cursor, end, true);
        if (lull_span_bytes(gap) < LEAST_GAP) continue;
        if (blocks->poison) memset(gap.cursor, LULL_POISON_BYTE, lull_span_bytes(gap));
        *(lull_gap *)gap.cursor = (lull_gap){evacuator->gaps, gap.limit};
        evacuator->gaps = (lull_gap *)gap.cursor;
        listed += lull_span_bytes(gap);
    }
    blocks->table[index].is_crowded = listed < blocks->size / 2;
}

static void condemn(lull_evacuator *evacuator, size_t place) {
    uint32_t index = evacuator->collection_set[place];
    lull_blocks *blocks = &evacuator->heap->blocks;
    unsigned kind = lull_kind_of(blocks, index) & (LULL_BLOCK_OLD | LULL_BLOCK_LARGE);
    uint64_t fails_every = evacuator->heap->settings.stress_failures;
    bool must_fail = fails_every && evacuator->evacuations % fails_every == 0 && place % 2 == 0;
    /* Slots that refer to it must be remembered before it is known whether there is room. */
    if (kind == LULL_BLOCK_LARGE &&
        !lull_has_slots(lull_layout_at(evacuator->heap, lull_block_start(blocks, index))) &&
        lull_header_age(lull_header_of(lull_block_start(blocks, index))) < evacuator->tenuring_age)
        kind |= LULL_BLOCK_YOUNG;
    if (!kind && keeps_young(evacuator, &blocks->table[index])) kind = LULL_BLOCK_YOUNG;
    if (kind & LULL_BLOCK_LARGE || blocks->table[index].pins || must_fail) kind |= LULL_BLOCK_FIXED;
    if (kind & LULL_BLOCK_OLD) blocks->table[index].incarnation++;
    lull_set_kind(blocks, index, kind | LULL_BLOCK_CONDEMNED);
}

static void condemn_piece(void *evacuator, unsigned worker, size_t first, size_t end) {
    (void)worker;
    while (first < end) condemn(evacuator, first++);
}

void lull_condemn_collection_set(lull_evacuator *evacuator, lull_block_list *young,
                                 unsigned workers) {
    uint32_t *set = evacuator->collection_set, count = 0;
    while (young->count) set[count++] = lull_block_list_pop(&evacuator->heap->blocks, young);
    for (uint32_t i = 0; i < evacuator->region_count; i++)
        set[count++] = evacuator->regions[i].block;
    evacuator->condemned_count = count;
    evacuator->pinned_blocks = 0;
    evacuator->gaps = NULL;
    lull_share_range(evacuator->heap, workers, count, BLOCKS_PER_PIECE, condemn_piece, evacuator);
}

LULL_INLINE void restore_header(void *context, lull_ref object, lull_layout layout, size_t bytes) {
    (void)context, (void)layout, (void)bytes;
    lull_set_header(object, lull_header_of(object) & ~LULL_HEADER_SELF_FORWARDED);
}

void lull_restore_self_forwarded(lull_heap *heap, uint32_t block) {
    heap->blocks.table[block].has_kept = false;
    lull_visit_marked(heap, block, restore_header, NULL);
}

/* Under the evacuator's lock, once the block's objects have their headers back. */
static void keep(lull_evacuator *evacuator, uint32_t index, lull_evacuation_totals *totals) {
    lull_heap *heap = evacuator->heap;
    lull_blocks *blocks = &heap->blocks;
    lull_block *block = &blocks->table[index];
    unsigned kind = lull_kind_of(blocks, index);
    if ((kind & (LULL_BLOCK_YOUNG | LULL_BLOCK_LARGE)) == LULL_BLOCK_YOUNG) {
        list_gaps(evacuator, index);
        lull_clear_marks(heap, index);
        lull_set_kind(blocks, index, LULL_BLOCK_YOUNG);
        lull_block_list_push(blocks, &evacuator->survivors, index);
        evacuator->survivor_blocks++;
        return;
    }
    if (evacuator->whole_heap && block->pins && !(kind & LULL_BLOCK_LARGE))
        heap->up.salvage_block(heap, index);
    else if (!heap->allocate_marked || block->stays_young)
        lull_clear_marks(heap, index);
    if (block->stays_young) {
        lull_ref object = lull_block_start(blocks, index);
        block->stays_young = false;
        lull_set_header(object, lull_header_aged(lull_header_of(object)));
        lull_set_kind(blocks, index, LULL_BLOCK_YOUNG | LULL_BLOCK_LARGE);
        lull_block_list_push(blocks, &evacuator->survivors, index);
        return;
    }
    if (!(kind & LULL_BLOCK_OLD)) totals->promoted += (size_t)block->run << blocks->shift;
    lull_block_make_old(blocks, index, kind & LULL_BLOCK_LARGE);
}

typedef struct releasing {
    lull_evacuator *evacuator;
    lull_evacuation_totals *totals;
} releasing;

static void release_piece(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    const releasing *self = context;
    lull_heap *heap = self->evacuator->heap;
    lull_freeing freeing = {&heap->blocks};
    size_t old = 0;
    for (size_t place = end; place-- > first;) {
        uint32_t index = self->evacuator->collection_set[place];
        if (heap->blocks.table[index].has_kept) {
            lull_restore_self_forwarded(heap, index);
            lull_lock_take(&self->evacuator->lock);
            keep(self->evacuator, index, self->totals);
            lull_lock_drop(&self->evacuator->lock);
        } else {
            old += (lull_kind_of(&heap->blocks, index) & LULL_BLOCK_OLD) != 0;
            lull_free_soon(&freeing, index);
        }
    }
    lull_free_now(&freeing);
    LULL_ADD(self->totals->old_freed, old * heap->blocks.size);
}

void lull_release_collection_set(lull_evacuator *evacuator, unsigned workers,
                                 lull_evacuation_totals *totals) {
    lull_share_range(evacuator->heap, workers, evacuator->condemned_count, BLOCKS_PER_PIECE,
                     release_piece, &(releasing){evacuator, totals});
}
