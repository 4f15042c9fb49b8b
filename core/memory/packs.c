#include "memory/memory.h"

/* At least this long, so that the rest of its last block is a small share. */
enum { PACK_BLOCKS = 12 };

typedef struct lull_packs {
    lull_lock lock;
    lull_adoption_hook *on_adopt;
    lull_span open[]; /* One for each home. Their whole blocks are reserved. */
} lull_packs;

bool lull_packs_init(lull_heap *heap) {
    return (heap->packs = lull_metadata_new(heap, sizeof(lull_packs) +
                                                      heap->blocks.homes * sizeof(lull_span)));
}

void lull_packs_on_adopt(lull_heap *heap, lull_adoption_hook *hook) {
    heap->packs->on_adopt = hook;
}

static void retire(lull_blocks *blocks, lull_span *open) {
    for (uintptr_t at = lull_round_up((uintptr_t)open->cursor, blocks->size);
         at < (uintptr_t)open->limit; at += blocks->size)
        lull_blocks_free(blocks, lull_block_index(blocks, (char *)at));
    *open = (lull_span){0};
}

void lull_packs_retire(lull_heap *heap) {
    for (unsigned home = 0; heap->packs && home < heap->blocks.homes; home++)
        retire(&heap->blocks, &heap->packs->open[home]);
}

uint64_t lull_packs_turn_white(lull_heap *heap) {
    if (!heap->packs) return lull_blocks_allocate_white(&heap->blocks);
    lull_lock_take(&heap->packs->lock);
    lull_packs_retire(heap);
    uint64_t horizon = lull_blocks_allocate_white(&heap->blocks);
    lull_lock_drop(&heap->packs->lock);
    return horizon;
}

static void open_pack(lull_heap *heap, lull_span *open, size_t bytes) {
    lull_blocks *blocks = &heap->blocks;
    uint32_t run = lull_blocks_for(blocks, (PACK_BLOCKS * blocks->size / bytes + 1) * bytes);
    uint32_t first = lull_free_bytes(blocks) > 4 * ((size_t)run << blocks->shift)
                         ? lull_blocks_take_low(blocks, run)
                         : LULL_NO_BLOCK;
    if (first == LULL_NO_BLOCK) return;
    retire(blocks, open);
    for (uint32_t index = first; index < first + run; index++) {
        lull_set_kind(blocks, index, LULL_BLOCK_RESERVED);
        blocks->table[index].run = 1;
    }
    *open = (lull_span){lull_block_start(blocks, first), lull_block_start(blocks, first + run)};
}

/* Each object has words of the mark bitmap to itself, so a marker that is alone does not mind. */
char *lull_pack_take(lull_heap *heap, size_t bytes) {
    lull_blocks *blocks = &heap->blocks;
    lull_packs *packs = heap->packs;
    bytes = lull_round_up(bytes, LULL_BITMAP_STRIDE);
    lull_lock_take(&packs->lock);
    lull_span *open = &packs->open[blocks->homes > 1 ? lull_find_home(blocks) : 0];
    if (lull_span_bytes(*open) < bytes) open_pack(heap, open, bytes);
    char *object = lull_span_bytes(*open) < bytes ? NULL : lull_span_cut(open, bytes).cursor;
    for (uintptr_t at = lull_round_up((uintptr_t)object, blocks->size);
         object && at < (uintptr_t)object + bytes; at += blocks->size) {
        lull_block_at(blocks, (char *)at)->packed = true;
        lull_block_make_old(blocks, lull_block_index(blocks, (char *)at), 0);
    }
    if (object)
        for (lull_block *block = lull_block_at(blocks, object);
             block <= lull_block_at(blocks, object + bytes - 1); block++)
            block->sharers++;
    lull_lock_drop(&packs->lock);
    return object;
}

void lull_pack_free(lull_heap *heap, lull_ref object, size_t bytes) {
    lull_blocks *blocks = &heap->blocks;
    uint32_t first = lull_block_index(blocks, object),
             last = lull_block_index(blocks, (char *)object + bytes - 1);
    blocks->table[first].starts[lull_packed_object(blocks, first, 0) != object] = 0;
    lull_discard(blocks, object, bytes);
    for (uint32_t index = first; index <= last; index++)
        if (!--blocks->table[index].sharers) lull_blocks_free(blocks, index);
}

void lull_pack_adopt(lull_heap *heap, lull_ref object, size_t bytes) {
    size_t offset = (uintptr_t)object & (heap->blocks.size - 1);
    if (lull_allocates_black_at(heap, object)) lull_bitmap_set(heap->marks, object, bytes, true);
    /* Pairs with the acquire in lull_packed_object. */
    LULL_RELEASE(lull_block_at(&heap->blocks, object)->starts[offset >= heap->blocks.size / 2],
                 (uint32_t)offset + 1);
    if (heap->packs->on_adopt) heap->packs->on_adopt(heap, object);
}

lull_ref lull_large_object_at(const lull_blocks *blocks, const void *address) {
    uint32_t index = lull_block_index(blocks, address);
    if (!blocks->table[index].packed) return lull_block_start(blocks, blocks->table[index].head);
    for (;; index--) {
        for (unsigned half = 2; half-- > 0;) {
            lull_ref object = lull_packed_object(blocks, index, half);
            if (object && (const char *)object <= (const char *)address) return object;
        }
    }
}
