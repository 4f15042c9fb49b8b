/* Memory: the reservation, its blocks, side tables and packets. It knows nothing of objects. */
#ifndef LULL_CORE_MEMORY_H
#define LULL_CORE_MEMORY_H

#include "platform/platform.h"
#include <lull/kit/heap.h>
#include <lull/kit/packs.h>

/* The unit tests call these too, so they are not hidden. */
bool lull_blocks_have_run(lull_blocks *blocks, uint32_t run);
void lull_blocks_take_at(lull_blocks *blocks, uint32_t index, uint32_t run); /* In a pause. */

/* For when enough blocks are free, but no run of them: takes vacant ones too, and gives as many
 * free ones' memory back. LULL_NO_BLOCK if the heap has none, or even they have no run. */
uint32_t lull_blocks_take_remapped(lull_blocks *blocks, uint32_t run);

LULL_INLINE bool lull_has_remapped(const lull_blocks *blocks) {
    return lull_extent_bytes(blocks) > blocks->capacity;
}

LULL_INLINE bool lull_is_vacant(const lull_blocks *blocks, uint32_t index) {
    return blocks->vacant && blocks->vacant[index / 64] >> index % 64 & 1;
}

/* Must follow lull_blocks_take_at, once no free block holds anything. */
void lull_blocks_repay(lull_blocks *blocks);

/* Sets `committed`, but never below what is in use. */
void lull_blocks_commit(lull_blocks *blocks, size_t bytes);

/* Gives the pages of the free blocks in [first, end) back to the system. */
void lull_blocks_release(lull_blocks *blocks, uint32_t first, uint32_t end);

/* Into how many parts to divide what so many threads share. */
LULL_INLINE unsigned lull_stripes_for(size_t threads) {
    return (unsigned)lull_clamp((threads + 1) / 2, 1, LULL_MAX_STRIPES);
}

/* From the pile `first`, or else from any other. */
lull_packet *lull_piles_pop(lull_pile *piles, unsigned count, unsigned first);

/* With the world stopped. */
void lull_queue_take_all(lull_queue *queue, lull_pile *piles); /* An empty one for each stripe. */
void lull_queue_visit(lull_queue *queue, void (*visit)(void *context, uintptr_t item),
                      void *context);
void lull_queue_filter(lull_queue *queue, bool (*keeps)(lull_heap *heap, uintptr_t item));

#pragma GCC visibility push(hidden)

/* Each returns false with errno set. */
bool lull_arenas_create(lull_heap *heap);
bool lull_blocks_init(lull_heap *heap);
bool lull_pools_init(lull_heap *heap);
bool lull_vacancies_init(lull_heap *heap);
bool lull_packets_init(lull_heap *heap);

/* Runs the clean-ups, and frees all metadata. */
void lull_arenas_destroy(lull_heap *heap);

/* lull_blocks_free for many, which then share a hold of the pool's lock. */
typedef struct lull_freeing {
    lull_blocks *blocks;
    size_t count;
    uint32_t firsts[64];
} lull_freeing;

void lull_free_soon(lull_freeing *freeing, uint32_t index);
void lull_free_now(lull_freeing *freeing);

/* With the pools' locks, or before any thread has started. */
void lull_blocks_extend(lull_blocks *blocks, uint32_t extent);

/* One thread at a time: returns whether the next `bytes` of low blocks need the second call, from
 * any thread.
 */
bool lull_blocks_plan_population(lull_blocks *blocks, size_t bytes);
void lull_blocks_populate(lull_blocks *blocks);

/* Black allocation begins and ends for the whole heap in a pause, or else block by block. */
LULL_INLINE bool lull_allocates_black_at(const lull_heap *heap, const void *address) {
    return heap->allocate_marked || LULL_GET(lull_block_at(&heap->blocks, address)->born) <=
                                        LULL_GET(heap->blocks.black_until);
}

/* Ends it in the blocks that become old, or are swept, from now on. Returns the time that divides
 * them from the others. */
uint64_t lull_blocks_allocate_white(lull_blocks *blocks);

/* Makes the run at `start` old. If allocation is black there, its first `bytes` are marked. */
void lull_blocks_adopt_old(lull_heap *heap, void *start, size_t bytes, unsigned also);

LULL_INLINE bool lull_is_worth_packing(const lull_heap *heap, size_t bytes) {
    return heap->packs && lull_is_large(&heap->blocks, bytes) && bytes <= 8 * LULL_MIB &&
           lull_round_up(bytes, heap->blocks.size) - bytes > bytes / 8;
}

/* Room for one object, or NULL. It must be adopted before the thread's next safepoint. */
char *lull_pack_take(lull_heap *heap, size_t bytes);
void lull_pack_adopt(lull_heap *heap, lull_ref object, size_t bytes);

/* lull_blocks_allocate_white, at an instant when no pack is open, so that none straddles it. */
uint64_t lull_packs_turn_white(lull_heap *heap);

/* The large object, packed or not, that has a slot at `address`, or starts there. */
lull_ref lull_large_object_at(const lull_blocks *blocks, const void *address);

/* Whether a slot is a root, or in a marked object. */
LULL_INLINE bool lull_is_black_slot(const lull_heap *heap, const lull_slot *slot) {
    unsigned kind = lull_kind_at(&heap->blocks, slot);
    if (kind & (LULL_BLOCK_LARGE | LULL_BLOCK_TAIL))
        return lull_bitmap_test(heap->marks, lull_large_object_at(&heap->blocks, slot));
    return !kind || lull_bitmap_test(heap->marks, slot);
}

/* The calling thread's, if `blocks->homes` is over 1. */
unsigned lull_find_home(const lull_blocks *blocks);

/* Below `blocks->homes`. */
LULL_INLINE unsigned lull_home_of(const lull_blocks *blocks, uint32_t index) {
    return LULL_UNLIKELY(blocks->homes > 1) ? blocks->nodes[index] : 0;
}

/* Makes `open` the calling thread's home's. Zeroing `open` also drops what is parked. */
void lull_open_at_home(const lull_blocks *blocks, lull_node_spans *other_homes, lull_span *open);

void lull_spaces_forget(lull_heap *heap);
void lull_spaces_declare(lull_heap *heap, lull_verifier *verifier);

/* Whether a host fills spans itself, as a hosted model may any that an allocation leaves it. Its
 * first stores then take no barrier, so where there is a young generation, each span must be in it.
 */
LULL_INLINE bool lull_lends_spans(const lull_heap *heap) {
    return LULL_HOSTED_MODEL || LULL_GET(heap->lends_spans);
}

LULL_INLINE bool lull_is_inherited(const lull_heap *heap) {
    return LULL_UNLIKELY(heap->parts.generation != lull_generation);
}

#pragma GCC visibility pop

#endif
