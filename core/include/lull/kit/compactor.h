/* Mark-compact of the whole heap, in one pause, with the marker's workers. It needs no free memory
 * and no barrier's logs. Objects slide down in address order, around pinned blocks; every survivor
 * ends up old. */
#ifndef LULL_KIT_COMPACTOR_H
#define LULL_KIT_COMPACTOR_H

#include <lull/kit/marker.h>

typedef struct lull_compactor {
    lull_heap *heap;
    lull_marker *marker;
    uintptr_t *destinations; /* For each stride of the mark bitmap. */
    struct lull_block_plan *plans;
    bool keeps_to_nodes;
    LULL_CACHE_ALIGNED uint32_t next_block;
} lull_compactor;

bool lull_compactor_init(lull_compactor *compactor, lull_marker *marker);

/* Makes the pause a full collection, and counts it. Each space forgets the old layout. Whatever
 * else describes it, such as a barrier's logs, is the caller's to drop. */
void lull_compact(lull_compactor *compactor, lull_pause *pause);

/* The same, but unless memory is scarce, large objects and the fullest blocks stay in place, with
 * up to `dead_wood` percent of the garbage in them. */
void lull_compact_loosely(lull_compactor *compactor, lull_pause *pause, unsigned dead_wood);

#endif
