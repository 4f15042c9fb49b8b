/* Mark-compact of the whole heap, in one pause. It needs no free memory and no barrier's logs.
 * Objects slide down in address order, around pinned blocks; every survivor ends up old. */
#ifndef LULL_KIT_COMPACTOR_H
#define LULL_KIT_COMPACTOR_H

#include <lull/kit/marker.h>

typedef struct lull_compactor {
    lull_heap *heap;
    lull_marker *marker;
    uintptr_t *destinations; /* For each stride of the mark bitmap. */
    uint32_t *outcomes;      /* For each block: what it will hold. */
    uint32_t next_block;
} lull_compactor;

bool lull_compactor_init(lull_compactor *compactor, lull_marker *marker);

/* Makes the pause a full collection, and counts it. Whatever describes the old layout (block
 * lists, free lists, remembered sets, logs) is the caller's to drop. */
void lull_compact(lull_compactor *compactor, lull_pause *pause);

#endif
