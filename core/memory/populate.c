/* The first touch of a huge page can take longer than a pause may. So a cycle's thread touches the
 * pages that promotion will come to next. */
#include "memory/pool.h"
#include <sys/mman.h>

bool lull_blocks_plan_population(lull_blocks *blocks, size_t bytes) {
    if (lull_has_remapped(blocks)) return false; /* It would fill the vacant blocks too. */
    /* Many short pauses can come while one page is being touched. */
    bytes += HUGE_PAGE;
    uint32_t wanted = lull_blocks_for(blocks, bytes), end = 0;
    lull_pool *pool = blocks->pools;
    lull_lock_take_as(&pool->lock, POOL_LOCK);
    for (uint32_t word = pool->lowest_word; wanted && word * 64 < blocks->extent; word++)
        for (uint64_t free = pool->free[word]; wanted && free; free &= free - 1, wanted--)
            end = word * 64 + lull_lowest_bit(free) + 1;
    lull_lock_drop(&pool->lock);
    size_t needed =
        lull_min(lull_round_up((size_t)end << blocks->shift, HUGE_PAGE), blocks->capacity);
    if (needed <= LULL_GET(blocks->populated)) return false;
    /* What lies further back was taken by other means, and has been touched if it was to be. */
    LULL_SET(blocks->unpopulated,
             lull_min(needed - LULL_GET(blocks->populated), lull_round_up(bytes, HUGE_PAGE)));
    LULL_SET(blocks->populated, needed);
    return true;
}

/* It writes nothing, so the pages may be in use already. An older kernel refuses, which only leaves
 * the faults where they were. */
void lull_blocks_populate(lull_blocks *blocks) {
    size_t bytes = __atomic_exchange_n(&blocks->unpopulated, 0, __ATOMIC_RELAXED);
    size_t end = LULL_GET(blocks->populated);
    if (bytes && bytes <= end) madvise(blocks->base + end - bytes, bytes, MADV_POPULATE_WRITE);
}
