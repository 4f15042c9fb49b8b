/* Taking and freeing blocks. `free_count` changes only under some pool's lock. */
#include "memory/pool.h"
#include <string.h>

enum { EXTENT_AHEAD = 4 };

bool lull_pools_init(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    const lull_numa *numa = blocks->numa;
    size_t bitmap_bytes = (blocks->count / 64 + 1) * sizeof(uint64_t);
    blocks->pool_count = numa && numa->policy != NUMA_FIRST_TOUCH ? numa->map.count : 1;
    if (!(blocks->pools = lull_metadata_new(heap, blocks->pool_count * sizeof(lull_pool))))
        return false;
    for (lull_pool *pool = blocks->pools; pool < blocks->pools + blocks->pool_count; pool++)
        if (!(pool->free = lull_metadata_new(heap, bitmap_bytes)) ||
            !(pool->spared = lull_metadata_new(heap, bitmap_bytes)))
            return false;
    return true;
}

void lull_pools_lock_all(const lull_blocks *blocks) {
    for (lull_pool *pool = blocks->pools; pool < blocks->pools + blocks->pool_count; pool++)
        lull_lock_take_as(&pool->lock, POOL_LOCK);
}

void lull_pools_unlock_all(const lull_blocks *blocks) {
    for (unsigned i = 0; i < blocks->pool_count; i++) lull_lock_drop(&blocks->pools[i].lock);
}

bool lull_blocks_claim(lull_blocks *blocks, uint32_t first, uint32_t run) {
    uint32_t free_count = LULL_GET(blocks->free_count);
    do {
        if (first == LULL_NO_BLOCK || free_count < run) return false;
    } while (!LULL_CAS(blocks->free_count, free_count, free_count - run));
    for (uint32_t index = first; index < first + run; index++) {
        if (has_bit(pool_of(blocks, index)->free, index)) {
            unlist(pool_of(blocks, index), index);
        } else {
            flip_bit(blocks->vacant, index);
            blocks->owed++;
        }
    }
    return true;
}

void lull_blocks_reserve(lull_blocks *blocks, uint32_t first, uint32_t run) {
    for (uint32_t index = first; index < first + run; index++) {
        blocks->table[index].head = first;
        blocks->table[index].run = first + run - index;
        lull_set_kind(blocks, index, index == first ? LULL_BLOCK_RESERVED : LULL_BLOCK_TAIL);
    }
    LULL_DECLARE_USED(lull_block_start(blocks, first), (size_t)run << blocks->shift);
    if (blocks->numa) lull_numa_touch_blocks(blocks->numa, first, run);
}

uint32_t lull_pool_take(lull_blocks *blocks, lull_pool *pool, uint32_t run) {
    uint32_t length = (uint32_t)lull_max(run, 1);
    if (LULL_GET(blocks->free_count) < length) return LULL_NO_BLOCK;
    lull_lock_take_as(&pool->lock, POOL_LOCK);
    uint32_t first = lull_pool_choose(blocks, pool, run);
    bool claimed = lull_blocks_claim(blocks, first, length);
    lull_lock_drop(&pool->lock);
    if (!claimed) return LULL_NO_BLOCK;
    lull_blocks_reserve(blocks, first, length);
    return first;
}

static uint32_t take(lull_blocks *blocks, uint32_t run) {
    return blocks->pool_count > 1 ? lull_numa_take_blocks(blocks->numa, run)
                                  : lull_pool_take(blocks, blocks->pools, run);
}

uint32_t lull_blocks_take_high(lull_blocks *blocks) { return take(blocks, 0); }
uint32_t lull_blocks_take_low(lull_blocks *blocks, uint32_t run) { return take(blocks, run); }

uint32_t lull_blocks_take_on(lull_blocks *blocks, unsigned node, uint32_t run) {
    return node < blocks->pool_count ? lull_pool_take(blocks, &blocks->pools[node], run)
                                     : LULL_NO_BLOCK;
}

bool lull_blocks_have_run(lull_blocks *blocks, uint32_t run) {
    if (LULL_GET(blocks->free_count) < run) return false;
    bool found = false;
    for (lull_pool *pool = blocks->pools; !found && pool < blocks->pools + blocks->pool_count;
         pool++) {
        lull_lock_take_as(&pool->lock, POOL_LOCK);
        found = lull_pool_first_fit(pool, run, ANY) != LULL_NO_BLOCK;
        lull_lock_drop(&pool->lock);
    }
    return found || (blocks->pool_count > 1 && lull_numa_has_run_across(blocks->numa, run));
}

void lull_blocks_take_at(lull_blocks *blocks, uint32_t index, uint32_t run) {
    lull_blocks_claim(blocks, index, run);
    /* What a compaction puts here may stay for good, so room must be spared elsewhere. */
    for (uint32_t each = index; !lull_is_long_run(blocks, run) && each < index + run; each++)
        lull_pool_stop_sparing(pool_of(blocks, each), each, 1);
    lull_blocks_reserve(blocks, index, run);
}

void lull_discard(const lull_blocks *blocks, void *start, size_t bytes) {
    if (blocks->poison) {
        LULL_DECLARE_USED(start, bytes);
        memset(start, LULL_POISON_BYTE, bytes);
    }
    LULL_DECLARE_FREE(start, bytes);
}

static void clear_entries(lull_blocks *blocks, uint32_t first) {
    uint32_t run = blocks->table[first].run;
    lull_discard(blocks, lull_block_start(blocks, first), (size_t)run << blocks->shift);
    for (uint32_t index = first; index < first + run; index++) {
        lull_set_kind(blocks, index, 0);
        lull_block *block = &blocks->table[index];
        block->packed = block->is_crowded = false;
        block->starts[0] = block->starts[1] = block->sharers = 0;
    }
}

/* A lock is kept for as long as the blocks are of one pool. */
static void free_each(lull_blocks *blocks, const uint32_t *firsts, size_t count) {
    for (size_t i = 0; i < count; i++) clear_entries(blocks, firsts[i]);
    lull_pool *locked = NULL;
    uint32_t freed = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t index = firsts[i], end = index + blocks->table[index].run; index < end;
             index++, freed++) {
            if (pool_of(blocks, index) != locked) {
                if (locked) lull_lock_drop(&locked->lock);
                lull_lock_take_as(&(locked = pool_of(blocks, index))->lock, POOL_LOCK);
            }
            list(locked, index);
        }
    }
    LULL_ADD(blocks->free_count, freed);
    if (locked) lull_lock_drop(&locked->lock);
}

void lull_blocks_free(lull_blocks *blocks, uint32_t index) { free_each(blocks, &index, 1); }

void lull_free_now(lull_freeing *freeing) {
    if (freeing->count) free_each(freeing->blocks, freeing->firsts, freeing->count);
    freeing->count = 0;
}

void lull_free_soon(lull_freeing *freeing, uint32_t index) {
    freeing->firsts[freeing->count++] = index;
    if (freeing->count == LULL_COUNT_OF(freeing->firsts)) lull_free_now(freeing);
}

/* With several pools it is called once, for the whole heap. */
void lull_blocks_extend(lull_blocks *blocks, uint32_t extent) {
    if (extent <= blocks->extent) return;
    for (unsigned i = 0; i < blocks->pool_count; i++)
        lull_pool_extend(&blocks->pools[i], blocks->pool_count > 1
                                                ? blocks->numa->ranges[i]
                                                : (block_range){blocks->extent, extent});
    LULL_DECLARE_FREE(lull_block_start(blocks, blocks->extent), (size_t)(extent - blocks->extent)
                                                                    << blocks->shift);
    LULL_SET(blocks->extent, extent);
}

void lull_blocks_commit(lull_blocks *blocks, size_t bytes) {
    lull_pools_lock_all(blocks);
    uint32_t count =
        lull_blocks_for(blocks, lull_max(bytes, blocks->committed - lull_free_bytes(blocks)));
    /* Eden lies at the top, and leaves its pages behind when that moves; so it seldom does. */
    if (count > blocks->extent)
        lull_blocks_extend(blocks, (uint32_t)lull_min(EXTENT_AHEAD * count,
                                                      lull_blocks_for(blocks, blocks->capacity)));
    LULL_ADD(blocks->free_count, count - lull_blocks_for(blocks, blocks->committed));
    LULL_SET(blocks->committed, (size_t)count << blocks->shift);
    lull_pools_unlock_all(blocks);
}

void lull_block_make_old(lull_blocks *blocks, uint32_t index, unsigned also) {
    LULL_SET(blocks->table[index].born, LULL_ADD(blocks->clock, 1) + 1);
    lull_set_kind(blocks, index, LULL_BLOCK_OLD | also);
}

lull_span lull_blocks_take_old(lull_blocks *blocks) {
    uint32_t index = lull_blocks_take_low(blocks, 1);
    if (index == LULL_NO_BLOCK) return (lull_span){0};
    lull_block_make_old(blocks, index, 0);
    return lull_block_span(blocks, index);
}

/* A pause's kind of black comes first, so that no marker finds the block old and unmarked. */
void lull_blocks_adopt_old(lull_heap *heap, void *start, size_t bytes, unsigned also) {
    if (heap->allocate_marked) lull_bitmap_set(heap->marks, start, bytes, true);
    lull_block_make_old(&heap->blocks, lull_block_index(&heap->blocks, start), also);
    if (lull_allocates_black_at(heap, start)) lull_bitmap_set(heap->marks, start, bytes, true);
}

void lull_adopt_large_old(lull_heap *heap, lull_ref object) {
    lull_blocks_adopt_old(heap, object, LULL_MIN_OBJECT_BYTES, LULL_BLOCK_LARGE);
}

/* More births than any one cycle sees. The clock jumps past the limit in one step, so no block can
 * be born on the wrong side of it. */
#define BIRTHS_PER_CYCLE (UINT64_C(1) << 28)

void lull_blocks_allocate_black(lull_blocks *blocks) {
    LULL_SET(blocks->black_until, LULL_GET(blocks->clock) + BIRTHS_PER_CYCLE);
}

uint64_t lull_blocks_allocate_white(lull_blocks *blocks) {
    LULL_ADD(blocks->clock, BIRTHS_PER_CYCLE);
    return LULL_GET(blocks->black_until);
}
