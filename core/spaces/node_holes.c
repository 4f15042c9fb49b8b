/* Which node's holes a thread allocates from. */
#include "memory/numa/numa.h"
#include "spaces/holes.h"

unsigned lull_home_with_holes(const lull_free_lists *lists, uint64_t classes) {
    const lull_blocks *blocks = &lists->heap->blocks;
    uint64_t offering = 0;
    for (unsigned i = 0; i < blocks->homes * lists->stripes; i++)
        if (LULL_GET(lists->indexes[i].occupied) & classes)
            offering |= NODE_BIT(i / lists->stripes);
    return lull_numa_spill_to(blocks->numa, lull_find_home(blocks), offering);
}

void lull_holes_count_if_spilled(const lull_free_lists *lists, const lull_block_holes *taken) {
    const lull_blocks *blocks = &lists->heap->blocks;
    unsigned home = lull_find_home(blocks);
    if (blocks->nodes[taken - lists->holes] != home)
        lull_numa_count_spill(blocks->numa, home, taken->bytes);
}
