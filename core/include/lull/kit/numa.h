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

/* Counts a copy that the calling thread has made, in the figures of `from`'s node. The kit's
 * evacuator and lull_relocate do so themselves. */
void lull_count_copy_on_nodes(const lull_blocks *blocks, const void *from, const void *to,
                              size_t bytes);

LULL_INLINE void lull_count_copy(const lull_blocks *blocks, const void *from, const void *to,
                                 size_t bytes) {
    if (LULL_UNLIKELY(blocks->numa)) lull_count_copy_on_nodes(blocks, from, to, bytes);
}

/* The work of evacuating a block, raised by its distance from the workers that will do it. */
size_t lull_priced_work(const lull_blocks *blocks, uint32_t index, size_t work);

#endif
