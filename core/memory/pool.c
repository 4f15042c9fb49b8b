/* Which of a pool's blocks to give out. */
#include "memory/pool.h"

/* A run is long from so many blocks, up to this share of the heap; and so much may be spared. */
enum { LEAST_LONG_RUN = 16, LONGEST_RUN_SHARE = 16, SPARED_SHARE = 4 };

static block_range listed_range(lull_pool *pool) {
    while (!pool->free[pool->lowest_word]) pool->lowest_word++;
    while (!pool->free[pool->highest_word]) pool->highest_word--;
    return (block_range){pool->lowest_word * 64, pool->highest_word * 64 + 64};
}

uint32_t lull_pool_last(lull_pool *pool) { return find_last(pool, listed_range(pool), ANY); }

uint32_t lull_pool_first_fit(lull_pool *pool, uint32_t run, choice among) {
    if ((among == UNSPARED ? pool->listed_unspared : pool->listed) < run) return LULL_NO_BLOCK;
    return find_run(pool, listed_range(pool), run, among);
}

/* With room for its successor, which a program makes before it drops this one. */
static void spare(const lull_blocks *blocks, lull_pool *pool, uint32_t run) {
    uint32_t first = lull_pool_first_fit(pool, 2 * run, UNSPARED);
    if (first == LULL_NO_BLOCK ||
        pool->spared_count + 2 * run > LULL_GET(blocks->extent) / blocks->pool_count / SPARED_SHARE)
        return;
    for (uint32_t index = first; index < first + 2 * run; index++) flip_bit(pool->spared, index);
    pool->spared_count += 2 * run;
    pool->listed_unspared -= 2 * run;
}

void lull_pool_stop_sparing(lull_pool *pool, uint32_t first, uint32_t run) {
    for (uint32_t index = first; index < first + run; index++) {
        pool->spared_count -= has_bit(pool->spared, index);
        pool->spared[index / 64] &= ~(UINT64_C(1) << index % 64);
    }
}

bool lull_is_long_run(const lull_blocks *blocks, uint32_t run) {
    return run >= LEAST_LONG_RUN && run <= LULL_GET(blocks->extent) / LONGEST_RUN_SHARE;
}

uint32_t lull_pool_choose(const lull_blocks *blocks, lull_pool *pool, uint32_t run) {
    if (!pool->listed) return LULL_NO_BLOCK;
    if (!run) return find_last(pool, listed_range(pool), pool->listed_unspared ? UNSPARED : ANY);
    bool is_long = lull_is_long_run(blocks, run);
    if (is_long && lull_pool_first_fit(pool, 2 * run, SPARED) == LULL_NO_BLOCK)
        spare(blocks, pool, run);
    uint32_t first = lull_pool_first_fit(pool, run, is_long ? SPARED : UNSPARED);
    return first == LULL_NO_BLOCK ? lull_pool_first_fit(pool, run, ANY) : first;
}

/* A word at a time, since a heap that sizes itself may be very large. */
void lull_pool_extend(lull_pool *pool, block_range range) {
    if (range.first >= range.end) return;
    for (uint32_t index = range.first; index < range.end; index += 64 - index % 64) {
        uint64_t bits = UINT64_MAX << index % 64;
        if (index / 64 == range.end / 64) bits &= (UINT64_C(1) << range.end % 64) - 1;
        pool->free[index / 64] |= bits;
    }
    LULL_SET(pool->listed, pool->listed + range.end - range.first);
    pool->listed_unspared += range.end - range.first;
    pool->lowest_word = (uint32_t)lull_min(pool->lowest_word, range.first / 64);
    pool->highest_word = (uint32_t)lull_max(pool->highest_word, (range.end - 1) / 64);
}
