/* Which node's range a block comes from. */
#include "memory/pool.h"
#include <string.h>

/* Each thread takes its own turns, or two that alternate would each keep to one node. */
static __thread unsigned interleaving_turn;

unsigned lull_find_home(const lull_blocks *blocks) {
    const lull_numa *numa = blocks->numa;
    if (lull_errand.has_destination) return lull_errand.destination;
    return numa->home[lull_current_node(numa->heap)];
}

void lull_open_at_home(const lull_blocks *blocks, lull_node_spans *other_homes, lull_span *open) {
    unsigned home = lull_find_home(blocks);
    if (!open->limit) {
        /* Empty, but not as its owner empties it. */
        *open = (lull_span){blocks->base, blocks->base};
        for (unsigned each = 0; each < blocks->homes; each++) other_homes->by_home[each] = *open;
    }
    other_homes->by_home[other_homes->home] = *open;
    *open = other_homes->by_home[home];
    other_homes->home = home;
}

void lull_numa_count_spill(lull_numa *numa, unsigned home, size_t bytes) {
    LULL_ADD(numa->figures[home].of.spills, 1);
    LULL_ADD(numa->figures[home].of.spilled_bytes, bytes);
}

static bool is_free(const lull_blocks *blocks, uint32_t index) {
    return has_bit(pool_of(blocks, index)->free, index);
}

/* A run that straddles the start of a range. With the locks of all pools. */
static uint32_t find_run_across(const lull_numa *numa, uint32_t run) {
    const lull_blocks *blocks = &numa->heap->blocks;
    LULL_EACH_BIT (rest, numa->memory_nodes) {
        uint32_t first = numa->ranges[lull_lowest_bit(rest)].first, end = first;
        while (first && end - first < run && is_free(blocks, first - 1)) first--;
        while (end < blocks->count && end - first < run && is_free(blocks, end)) end++;
        if (end - first == run) return first;
    }
    return LULL_NO_BLOCK;
}

bool lull_numa_has_run_across(lull_numa *numa, uint32_t run) {
    lull_pools_lock_all(&numa->heap->blocks);
    bool found = find_run_across(numa, run) != LULL_NO_BLOCK;
    lull_pools_unlock_all(&numa->heap->blocks);
    return found;
}

static uint32_t take_run_across(lull_numa *numa, uint32_t run) {
    lull_blocks *blocks = &numa->heap->blocks;
    lull_pools_lock_all(blocks);
    uint32_t first = find_run_across(numa, run);
    bool claimed = lull_blocks_claim(blocks, first, run);
    lull_pools_unlock_all(blocks);
    if (!claimed) return LULL_NO_BLOCK;
    lull_blocks_reserve(blocks, first, run);
    return first;
}

uint32_t lull_numa_take_blocks(lull_numa *numa, uint32_t run) {
    lull_blocks *blocks = &numa->heap->blocks;
    uint32_t length = (uint32_t)lull_max(run, 1);
    if (LULL_GET(blocks->free_count) < length) return LULL_NO_BLOCK;
    unsigned home = numa->policy == NUMA_INTERLEAVE
                        ? numa->nearest[0][interleaving_turn++ % numa->memory_node_count]
                        : lull_find_home(blocks);
    uint32_t first;
    do first = lull_pool_take(blocks, &blocks->pools[home], run);
    while (first == LULL_NO_BLOCK && LULL_GET(blocks->free_count) >= length &&
           lull_numa_widen(numa, home));
    for (unsigned i = 0; i < numa->memory_node_count && first == LULL_NO_BLOCK; i++)
        first = lull_pool_take(blocks, &blocks->pools[numa->nearest[home][i]], run);
    if (first == LULL_NO_BLOCK && run > 1) first = take_run_across(numa, run);
    if (first == LULL_NO_BLOCK) return first;
    size_t elsewhere = 0;
    for (uint32_t index = first; index < first + length; index++)
        elsewhere += blocks->nodes[index] != home;
    if (elsewhere) lull_numa_count_spill(numa, home, elsewhere << blocks->shift);
    uint32_t awaited = LULL_GET(numa->awaited_run);
    if (awaited && length >= awaited) LULL_SET(numa->awaited_run, 0);
    return first;
}

size_t lull_numa_free_blocks(lull_numa *numa, unsigned node, size_t wanted) {
    const lull_blocks *blocks = &numa->heap->blocks;
    wanted = lull_min(wanted, LULL_GET(blocks->free_count));
    while (LULL_GET(blocks->pools[node].listed) < wanted && lull_numa_widen(numa, node)) {
    }
    return lull_min(LULL_GET(blocks->pools[node].listed), LULL_GET(blocks->free_count));
}

bool lull_numa_has_crowded_node(const lull_numa *numa) {
    const lull_blocks *blocks = &numa->heap->blocks;
    for (unsigned node = 0; blocks->pool_count > 1 && node < blocks->pool_count; node++)
        if (blocks->pools[node].listed < (numa->ranges[node].end - numa->ranges[node].first) / 2)
            return true;
    return false;
}

/* The nearest of the nodes that have something to offer, once `home` has no free block either; or
 * else `home`. */
unsigned lull_numa_spill_to(lull_numa *numa, unsigned home, uint64_t offering) {
    if (!offering || offering & NODE_BIT(home) || lull_numa_free_blocks(numa, home, 1)) return home;
    const uint8_t *node = numa->nearest[home];
    while (!(offering & NODE_BIT(*node))) node++;
    return *node;
}

/* Under first-touch only the kernel knows where a block went, so it is asked once. */
void lull_numa_touch_blocks(lull_numa *numa, uint32_t first, uint32_t run) {
    if (numa->policy != NUMA_FIRST_TOUCH) return;
    const lull_heap *heap = numa->heap;
    uint8_t *known = heap->blocks.nodes + heap->blocks.count;
    for (uint32_t index = first; index < first + run; index++) {
        if (known[index]) continue;
        known[index] = true;
        unsigned node = ANY_NODE;
        if (!numa->map.simulated) {
            char *start = lull_block_start(&heap->blocks, index);
            LULL_ADD(*start, 0);
            lull_numa_locate(numa, start, &node);
        } else if (heap->settings.pretouch) {
            node = numa->home[numa->seats[0].node];
        }
        if (node == ANY_NODE) node = numa->home[lull_current_node(heap)];
        LULL_SET(heap->blocks.nodes[index], (uint8_t)node);
    }
}

void lull_numa_forget_blocks(lull_numa *numa, uint32_t first, uint32_t end) {
    const lull_blocks *blocks = &numa->heap->blocks;
    memset(blocks->nodes + blocks->count + first, false, end - first);
}

void lull_numa_await_run(lull_numa *numa, size_t bytes) {
    uint32_t run = lull_blocks_for(&numa->heap->blocks, bytes), seen = LULL_GET(numa->awaited_run);
    while (run > seen && !LULL_CAS(numa->awaited_run, seen, run)) {
    }
}

/* Compacting each range by itself leaves a part-filled block and a free run in each. That must not
 * be what makes an allocation fail. */
bool lull_numa_compacts_each_node(const lull_numa *numa, const size_t *live_by_node) {
    const lull_blocks *blocks = &numa->heap->blocks;
    if (numa->policy == NUMA_FIRST_TOUCH) return false;
    size_t longest = 0, spare = blocks->committed >> blocks->shift;
    LULL_EACH_BIT (rest, numa->memory_nodes) {
        block_range range = numa->ranges[lull_lowest_bit(rest)];
        size_t live = live_by_node[lull_lowest_bit(rest)];
        size_t used = lull_blocks_for(blocks, live + live / 16);
        longest = lull_max(longest, lull_minus(range.end - range.first, used));
        spare = lull_minus(spare, used);
    }
    return spare > numa->memory_node_count && longest >= LULL_GET(numa->awaited_run);
}
