/* Giving free blocks' pages back: to shrink the heap, or to have as many at other addresses. The
 * blocks are in no pool meanwhile, so no lock is held across the call. */
#include "memory/pool.h"
#include <sys/mman.h>

/* A page may be larger than a block, and the kernel would discard all of the last one. */
size_t lull_drop_pages(const lull_blocks *blocks, block_range range) {
    size_t page = lull_page_bytes(),
           from = lull_round_up((size_t)range.first << blocks->shift, page),
           to = ((size_t)range.end << blocks->shift) / page * page;
    if (from < to) madvise(blocks->base + from, to - from, MADV_DONTNEED);
    return from;
}

/* The first run of free blocks within `range`. */
static block_range withdraw_run(lull_pool *pool, block_range range) {
    lull_lock_take_as(&pool->lock, POOL_LOCK);
    block_range run = {find(pool, range.first, range.end, ANY, true)};
    run.end = find(pool, run.first, range.end, ANY, false);
    for (uint32_t index = run.first; index < run.end; index++) unlist(pool, index);
    lull_lock_drop(&pool->lock);
    return run;
}

void lull_blocks_release(lull_blocks *blocks, uint32_t first, uint32_t end) {
    for (lull_pool *pool = blocks->pools; pool < blocks->pools + blocks->pool_count; pool++) {
        for (block_range run = {.end = first};
             run = withdraw_run(pool, (block_range){run.end, end}), run.first < end;) {
            size_t from = lull_drop_pages(blocks, run);
            LULL_SET(blocks->populated, lull_min(LULL_GET(blocks->populated), from));
            if (blocks->numa) lull_numa_forget_blocks(blocks->numa, run.first, run.end);
            lull_lock_take_as(&pool->lock, POOL_LOCK);
            for (uint32_t index = run.first; index < run.end; index++) list(pool, index);
            lull_lock_drop(&pool->lock);
        }
    }
}

/* Only a heap with one pool has any. */
bool lull_vacancies_init(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    blocks->vacant = lull_metadata_new(heap, (blocks->count / 64 + 1) * sizeof *blocks->vacant);
    for (uint32_t index = blocks->count / 2; blocks->vacant && index < blocks->count; index++)
        flip_bit(blocks->vacant, index);
    return (blocks->pools->vacant = blocks->vacant);
}

/* From the top, which is how the heap comes back to its own addresses. What is being released
 * meanwhile may be all that is free, and then the next call pays the rest. */
void lull_blocks_repay(lull_blocks *blocks) {
    lull_pool *pool = blocks->pools;
    if (!blocks->vacant) return;
    lull_lock_take_as(&pool->lock, POOL_LOCK);
    while (blocks->owed && pool->listed) {
        uint32_t end = lull_pool_last(pool) + 1, first = end;
        for (; blocks->owed && first && has_bit(pool->free, first - 1); blocks->owed--)
            unlist(pool, --first);
        lull_lock_drop(&pool->lock);
        lull_drop_pages(blocks, (block_range){first, end});
        lull_lock_take_as(&pool->lock, POOL_LOCK);
        while (first < end) flip_bit(blocks->vacant, first++);
    }
    lull_lock_drop(&pool->lock);
}

/* Else the kernel would in time fill the gaps, to make huge pages of them again. */
static void stop_filling_gaps(const lull_blocks *blocks) {
    madvise(blocks->base, lull_range_bytes(blocks), MADV_NOHUGEPAGE);
}

uint32_t lull_blocks_take_remapped(lull_blocks *blocks, uint32_t run) {
    lull_pool *pool = blocks->pools;
    if (!blocks->vacant) return LULL_NO_BLOCK;
    lull_lock_take_as(&pool->lock, POOL_LOCK);
    uint32_t first = find_run(pool, (block_range){0, blocks->count}, run, FREE_OR_VACANT);
    bool had_remapped = lull_has_remapped(blocks), claimed = lull_blocks_claim(blocks, first, run);
    if (claimed) LULL_SET(blocks->extent, (uint32_t)lull_max(blocks->extent, first + run));
    lull_lock_drop(&pool->lock);
    if (!claimed) return LULL_NO_BLOCK;
    if (!had_remapped) stop_filling_gaps(blocks);
    lull_blocks_reserve(blocks, first, run);
    lull_blocks_repay(blocks);
    return first;
}
