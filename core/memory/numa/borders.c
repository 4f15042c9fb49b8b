/* Under `local`, a range that is full grows into a neighbour on which no mutator runs. So
 * the heap goes to the nodes on which threads really run. */
#include "memory/pool.h"

/* A border moves by this share of the heap, in whole grains. */
enum { STRIP_SHARE = 128 };

static uint32_t length_of(block_range range) { return range.end - range.first; }

/* The blocks of `donor` that lie next to `own`, if they are free. With all pools' locks. */
static block_range spare_strip(const lull_numa *numa, unsigned donor, block_range own) {
    const lull_blocks *blocks = &numa->heap->blocks;
    block_range range = numa->ranges[donor], none = {0};
    const lull_pool *pool = &blocks->pools[donor];
    uint32_t width = (uint32_t)lull_min(
        (blocks->count / STRIP_SHARE / numa->grain + 1) * numa->grain, length_of(range));
    block_range strip = range.first == own.end   ? (block_range){own.end, own.end + width}
                        : range.end == own.first ? (block_range){own.first - width, own.first}
                                                 : none;
    return find(pool, strip.first, strip.end, ANY, false) == strip.end ? strip : none;
}

/* Ranges stay in the order of their nodes, also those that have become empty. */
static void move_border(lull_numa *numa, unsigned node, unsigned donor, block_range strip) {
    lull_blocks *blocks = &numa->heap->blocks;
    for (uint32_t index = strip.first; index < strip.end; index++) {
        unlist(&blocks->pools[donor], index);
        LULL_SET(blocks->nodes[index], (uint8_t)node);
    }
    lull_pool_stop_sparing(&blocks->pools[donor], strip.first, length_of(strip));
    uint32_t border = donor > node ? strip.end : strip.first;
    for (size_t low = lull_min(node, donor), high = lull_max(node, donor); low < high; low++)
        numa->ranges[low].end = numa->ranges[low + 1].first = border;
}

static block_range annex_strip(lull_numa *numa, unsigned node, uint64_t deserted) {
    block_range strip = {0};
    lull_pools_lock_all(&numa->heap->blocks);
    LULL_EACH_BIT (donors, deserted) {
        strip = spare_strip(numa, lull_lowest_bit(donors), numa->ranges[node]);
        if (!length_of(strip)) continue;
        move_border(numa, node, lull_lowest_bit(donors), strip);
        break;
    }
    lull_pools_unlock_all(&numa->heap->blocks);
    return strip;
}

static uint64_t deserted_nodes(const lull_numa *numa) {
    uint64_t nodes = numa->memory_nodes;
    for (unsigned node = 0; node < numa->map.count; node++)
        if (LULL_GET(numa->residents[node])) nodes &= ~NODE_BIT(numa->home[node]);
    return nodes;
}

/* The strip is in no pool while the kernel is told. If that fails, its pages show as misplaced. */
bool lull_numa_widen(lull_numa *numa, unsigned node) {
    lull_blocks *blocks = &numa->heap->blocks;
    uint64_t deserted = deserted_nodes(numa);
    if (numa->policy != NUMA_LOCAL || !deserted || deserted & NODE_BIT(node)) return false;
    lull_lock_take(&numa->borders_lock);
    block_range strip = annex_strip(numa, node, deserted);
    if (length_of(strip)) {
        lull_numa_bind_to(numa, lull_block_start(blocks, strip.first),
                          (size_t)length_of(strip) << blocks->shift, node);
        if (!numa->map.simulated) lull_drop_pages(blocks, strip);
        lull_lock_take_as(&blocks->pools[node].lock, POOL_LOCK);
        lull_pool_extend(&blocks->pools[node], strip);
        lull_lock_drop(&blocks->pools[node].lock);
    }
    lull_lock_drop(&numa->borders_lock);
    return length_of(strip);
}
