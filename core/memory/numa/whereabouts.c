/* Which node a thread is on, or is taken to be on. */
#include "memory/numa/numa.h"
#include <hwloc.h>
#include <sched.h>

__thread numa_errand lull_errand;

unsigned lull_current_node(const lull_heap *heap) {
    const lull_numa *numa = heap->blocks.numa;
    if (!numa) return 0;
    if (lull_errand.has_node) return lull_errand.node;
    if (numa->map.simulated) {
        uintptr_t node = (uintptr_t)pthread_getspecific(numa->pretended_node);
        return node ? (unsigned)node - 1 : numa->seats[0].node;
    }
    unsigned cpu = (unsigned)sched_getcpu();
    return cpu < LULL_MAX_CPUS ? numa->node_of_cpu[cpu] : 0;
}

void lull_count_copy_on_nodes(const lull_blocks *blocks, const void *from, const void *to,
                              size_t bytes) {
    lull_numa *numa = blocks->numa;
    unsigned node = LULL_GET(blocks->nodes[lull_block_index(blocks, from)]);
    bool within = node == lull_current_node(numa->heap) &&
                  node == LULL_GET(blocks->nodes[lull_block_index(blocks, to)]);
    LULL_ADD(numa->copies[lull_stripe() % COPY_STRIPES].bytes[node][within], bytes);
    if (!LULL_GET(numa->counts_copies)) LULL_SET(numa->counts_copies, true);
}

void lull_numa_pretend(const lull_numa *numa, unsigned node) {
    if (!numa->map.simulated) return;
    if (node == ANY_NODE) node = lull_lowest_bit(numa->collector_nodes);
    pthread_setspecific(numa->pretended_node, (void *)((uintptr_t)node + 1));
}

bool lull_numa_bind_self(const lull_numa *numa, hwloc_const_bitmap_t cpus) {
    return hwloc_set_cpubind(numa->map.topology, cpus, HWLOC_CPUBIND_THREAD) == 0;
}

unsigned lull_numa_helper_node(const lull_numa *numa, unsigned helper) {
    uint64_t nodes = numa->collector_nodes;
    for (helper %= (unsigned)__builtin_popcountll(nodes); helper; helper--) nodes &= nodes - 1;
    return lull_lowest_bit(nodes);
}
