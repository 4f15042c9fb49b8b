/* Searching the pool's bitmaps, under its lock. */
#ifndef LULL_CORE_POOL_H
#define LULL_CORE_POOL_H

#include "memory/numa/numa.h"

#pragma GCC visibility push(hidden)

typedef enum choice { ANY, SPARED, UNSPARED, FREE_OR_VACANT } choice;

LULL_INLINE bool has_bit(const uint64_t *bits, uint32_t index) {
    return bits[index / 64] >> index % 64 & 1;
}

LULL_INLINE void flip_bit(uint64_t *bits, uint32_t index) {
    bits[index / 64] ^= UINT64_C(1) << index % 64;
}

LULL_INLINE void unlist(lull_blocks *blocks, uint32_t index) {
    flip_bit(blocks->free, index);
    blocks->free_unspared_count -= !has_bit(blocks->spared, index);
}

LULL_INLINE uint64_t free_bits(const lull_blocks *blocks, uint32_t word, choice among) {
    uint64_t free = blocks->free[word], spared = free & blocks->spared[word];
    if (among == FREE_OR_VACANT) return free | blocks->vacant[word];
    return among == ANY ? free : among == SPARED ? spared : free - spared;
}

/* The first block from `from` up to `end` that is free, or that is not; or else `end`. */
static inline uint32_t find(const lull_blocks *blocks, uint32_t from, uint32_t end, choice among,
                            bool free) {
    for (; from < end; from += 64 - from % 64) {
        uint64_t bits =
            (free_bits(blocks, from / 64, among) ^ (free ? 0 : UINT64_MAX)) >> from % 64;
        if (bits) return (uint32_t)lull_min(from + lull_lowest_bit(bits), end);
    }
    return end;
}

static inline uint32_t find_last(const lull_blocks *blocks, block_range range, choice among) {
    for (uint32_t end = range.end; end > range.first; end = (end - 1) / 64 * 64) {
        uint64_t bits = free_bits(blocks, (end - 1) / 64, among) << (63 - (end - 1) % 64);
        if (!bits) continue;
        uint32_t last = end - 1 - (63 - lull_log2(bits));
        return last >= range.first ? last : LULL_NO_BLOCK;
    }
    return LULL_NO_BLOCK;
}

static inline uint32_t find_run(const lull_blocks *blocks, block_range range, uint32_t run,
                                choice among) {
    for (uint32_t at = range.first;;) {
        uint32_t first = find(blocks, at, range.end, among, true);
        if (range.end - first < run) return LULL_NO_BLOCK;
        at = find(blocks, first, first + run, among, false);
        if (at == first + run) return first;
    }
}

/* The blocks are free or vacant. */
void lull_blocks_take_locked(lull_blocks *blocks, uint32_t first, uint32_t run);

#pragma GCC visibility pop

#endif
