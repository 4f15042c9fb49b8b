/* A pool of free blocks: the heap's, or one node's. */
#ifndef LULL_CORE_POOL_H
#define LULL_CORE_POOL_H

#include "memory/numa/numa.h"

#pragma GCC visibility push(hidden)

#define POOL_LOCK "block pool"

/* Its bitmaps have a bit for each block of the heap, so that no two pools share a word. */
typedef struct lull_pool {
    LULL_CACHE_ALIGNED lull_lock lock;
    uint32_t listed, listed_unspared;   /* The bits of `free`, and those not also in `spared`. */
    uint32_t lowest_word, highest_word; /* No free block lies outside these words of `free`. */
    uint32_t spared_count;
    uint64_t *free;
    uint64_t *spared;       /* Kept for long runs while other blocks are free. */
    const uint64_t *vacant; /* The heap's. */
} lull_pool;

LULL_INLINE lull_pool *pool_of(const lull_blocks *blocks, uint32_t index) {
    return &blocks->pools[blocks->pool_count > 1 ? LULL_GET(blocks->nodes[index]) : 0];
}

typedef enum choice { ANY, SPARED, UNSPARED, FREE_OR_VACANT } choice;

LULL_INLINE bool has_bit(const uint64_t *bits, uint32_t index) {
    return bits[index / 64] >> index % 64 & 1;
}

LULL_INLINE void flip_bit(uint64_t *bits, uint32_t index) {
    bits[index / 64] ^= UINT64_C(1) << index % 64;
}

/* The rest are for a thread that has the pool's lock. */
LULL_INLINE void list(lull_pool *pool, uint32_t index) {
    flip_bit(pool->free, index);
    LULL_SET(pool->listed, pool->listed + 1);
    pool->listed_unspared += !has_bit(pool->spared, index);
    if (index / 64 < pool->lowest_word) pool->lowest_word = index / 64;
    if (index / 64 > pool->highest_word) pool->highest_word = index / 64;
}

LULL_INLINE void unlist(lull_pool *pool, uint32_t index) {
    flip_bit(pool->free, index);
    LULL_SET(pool->listed, pool->listed - 1);
    pool->listed_unspared -= !has_bit(pool->spared, index);
}

LULL_INLINE uint64_t free_bits(const lull_pool *pool, uint32_t word, choice among) {
    uint64_t free = pool->free[word], spared = free & pool->spared[word];
    if (among == FREE_OR_VACANT) return free | pool->vacant[word];
    return among == ANY ? free : among == SPARED ? spared : free - spared;
}

/* The first block from `from` up to `end` that is free, or that is not; or else `end`. */
static inline uint32_t find(const lull_pool *pool, uint32_t from, uint32_t end, choice among,
                            bool free) {
    for (; from < end; from += 64 - from % 64) {
        uint64_t bits = (free_bits(pool, from / 64, among) ^ (free ? 0 : UINT64_MAX)) >> from % 64;
        if (bits) return (uint32_t)lull_min(from + lull_lowest_bit(bits), end);
    }
    return end;
}

static inline uint32_t find_last(const lull_pool *pool, block_range range, choice among) {
    for (uint32_t end = range.end; end > range.first; end = (end - 1) / 64 * 64) {
        uint64_t bits = free_bits(pool, (end - 1) / 64, among) << (63 - (end - 1) % 64);
        if (!bits) continue;
        uint32_t last = end - 1 - (63 - lull_log2(bits));
        return last >= range.first ? last : LULL_NO_BLOCK;
    }
    return LULL_NO_BLOCK;
}

static inline uint32_t find_run(const lull_pool *pool, block_range range, uint32_t run,
                                choice among) {
    for (uint32_t at = range.first;;) {
        uint32_t first = find(pool, at, range.end, among, true);
        if (range.end - first < run) return LULL_NO_BLOCK;
        at = find(pool, first, first + run, among, false);
        if (at == first + run) return first;
    }
}

/* A run of 0 is one block from the top. */
uint32_t lull_pool_choose(const lull_blocks *blocks, lull_pool *pool, uint32_t run);
uint32_t lull_pool_first_fit(lull_pool *pool, uint32_t run, choice among);
uint32_t lull_pool_last(lull_pool *pool); /* It must have one. */
void lull_pool_extend(lull_pool *pool, block_range range);

/* Of blocks that have been taken. */
void lull_pool_stop_sparing(lull_pool *pool, uint32_t first, uint32_t run);
bool lull_is_long_run(const lull_blocks *blocks, uint32_t run);

/* The blocks are free or vacant. Returns false if the heap may not have so many more. */
bool lull_blocks_claim(lull_blocks *blocks, uint32_t first, uint32_t run);

/* These need no lock. */
void lull_blocks_reserve(lull_blocks *blocks, uint32_t first, uint32_t run); /* After a claim. */
uint32_t lull_pool_take(lull_blocks *blocks, lull_pool *pool, uint32_t run);
void lull_pools_lock_all(const lull_blocks *blocks);
void lull_pools_unlock_all(const lull_blocks *blocks);

/* Gives pages back to the system, and returns the offset at which they begin. */
size_t lull_drop_pages(const lull_blocks *blocks, block_range range);

#pragma GCC visibility pop

#endif
