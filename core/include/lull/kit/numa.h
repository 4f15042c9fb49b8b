/* Nodes, as spaces and collectors see them. The pool of blocks applies the `numa` option itself, so
 * a collector needs none of this to be placed.
 *
 * Each node that the policy uses has one range of the heap, bound to it once. A thread's home is
 * the node whose range it takes from first. Whatever is shared between threads and holds free
 * memory is kept once for each home. */
#ifndef LULL_KIT_NUMA_H
#define LULL_KIT_NUMA_H

#include <lull/kit/blocks.h>
#include <lull/numa.h>

/* The rest of a space's open block, for each home but the one that allocated last. */
typedef struct lull_node_spans {
    unsigned home;
    lull_span by_home[LULL_MAX_NODES];
} lull_node_spans;

/* A lull_table_new that describes the reservation's first `described_bytes` in address order. Each
 * part lies on the node of the blocks that it describes. */
void *lull_side_table_new(lull_heap *heap, size_t bytes, size_t described_bytes);

/* The work of evacuating a block, raised by its distance from the workers that will do it. */
size_t lull_priced_work(const lull_blocks *blocks, uint32_t index, size_t work);

#endif
