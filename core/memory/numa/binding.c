/* Divides the heap between nodes, and has the kernel put it and its side tables there. */
#include "memory/numa/numa.h"
#include <hwloc.h>
#include <string.h>
#include <sys/mman.h>

/* Only `bind` is strict. Otherwise hwloc states a preference, so that a node whose memory has run
 * out costs misplaced pages, which the sample shows, and not the process. */
bool lull_numa_bind_to(const lull_numa *numa, void *start, size_t bytes, unsigned node) {
    if (numa->map.simulated || !bytes) return true;
    hwloc_topology_t topology = numa->map.topology;
    bool by_touch = numa->policy == NUMA_FIRST_TOUCH;
    hwloc_bitmap_t nodes = hwloc_bitmap_dup(hwloc_topology_get_topology_nodeset(topology));
    bool bound =
        nodes && (by_touch || !hwloc_bitmap_only(nodes, numa->map.nodes[node].number)) &&
        !hwloc_set_area_membind(
            topology, start, bytes, nodes, by_touch ? HWLOC_MEMBIND_FIRSTTOUCH : HWLOC_MEMBIND_BIND,
            HWLOC_MEMBIND_BYNODESET | (numa->policy == NUMA_BIND ? HWLOC_MEMBIND_STRICT : 0));
    hwloc_bitmap_free(nodes);
    return bound;
}

bool lull_numa_may_bind_memory(const lull_numa *numa) {
    void *page = lull_table_new(numa->heap, lull_page_bytes());
    return page &&
           lull_numa_bind_to(numa, page, lull_page_bytes(), lull_lowest_bit(numa->memory_nodes));
}

bool lull_numa_place(const lull_heap *heap, void *table, size_t bytes, size_t described_bytes) {
    const lull_numa *numa = heap->parts.numa;
    if (!numa || !numa->binds_memory) return true;
    double per_block = (double)bytes / (double)(described_bytes >> heap->blocks.shift);
    LULL_EACH_BIT (rest, numa->memory_nodes) {
        block_range range = numa->ranges[lull_lowest_bit(rest)];
        size_t first = lull_round_up((size_t)(range.first * per_block), lull_page_bytes());
        size_t end = lull_round_up((size_t)(range.end * per_block), lull_page_bytes());
        if (!lull_numa_bind_to(numa, (char *)table + first, end - first, lull_lowest_bit(rest)))
            return false;
    }
    return true;
}

void *lull_side_table_new(lull_heap *heap, size_t bytes, size_t described_bytes) {
    void *table = lull_table_new(heap, bytes);
    return table && lull_numa_place(heap, table, bytes, described_bytes) ? table : NULL;
}

bool lull_numa_divide_heap(lull_numa *numa) {
    lull_heap *heap = numa->heap;
    lull_blocks *blocks = &heap->blocks;
    uint64_t nodes = numa->memory_nodes;
    if (numa->policy == NUMA_FIRST_TOUCH) nodes &= -nodes;
    size_t count = (size_t)__builtin_popcountll(nodes), done = 0;
    /* An edge inside a huge page would split it, which only a small heap has to accept. */
    size_t grain = lull_blocks_for(
        blocks, blocks->capacity / count >= 16 * HUGE_PAGE ? HUGE_PAGE : lull_page_bytes());
    numa->grain = (uint32_t)grain;
    /* Under first-touch, a second byte for each block says whether its node is known. */
    if (!(blocks->nodes = lull_table_new(heap, 2 * (size_t)blocks->count))) return false;
    uint32_t first = 0;
    LULL_EACH_BIT (rest, nodes) {
        done++;
        uint32_t end = done == count ? blocks->count
                                     : (uint32_t)(blocks->count * done / count / grain * grain);
        numa->ranges[lull_lowest_bit(rest)] = (block_range){first, end};
        memset(blocks->nodes + first, (int)lull_lowest_bit(rest), end - first);
        first = end;
    }
    lull_numa_price_nodes(numa);
    return lull_numa_place(heap, blocks->base, blocks->capacity, blocks->capacity);
}

/* `node` is ANY_NODE for a page that is not resident. */
bool lull_numa_locate(const lull_numa *numa, const void *page, unsigned *node) {
    hwloc_bitmap_t found = hwloc_bitmap_alloc();
    bool told = found && !hwloc_get_area_memlocation(numa->map.topology, page, 1, found,
                                                     HWLOC_MEMBIND_BYNODESET);
    *node = ANY_NODE;
    for (unsigned each = 0; told && each < numa->map.count; each++)
        if (hwloc_bitmap_isset(found, numa->map.nodes[each].number)) *node = each;
    hwloc_bitmap_free(found);
    return told;
}
