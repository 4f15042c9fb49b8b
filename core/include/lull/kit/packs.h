/* Packs: runs of old blocks that large objects share, one after another and across the blocks'
 * edges, where a run of their own would waste much. Such an object is marked over its whole
 * extent, so a sweep frees each block that no live one touches. Only a compaction moves them. */
#ifndef LULL_KIT_PACKS_H
#define LULL_KIT_PACKS_H

#include <lull/kit/heap.h>

/* A collector turns packs on with this. It must then leave blocks that are `packed` out of any
 * evacuation. */
bool lull_packs_init(lull_heap *heap);

/* The descriptor's `adopt_large` does not see packed objects. This hook does, once they are old. */
typedef void lull_adoption_hook(lull_heap *heap, lull_ref object);
void lull_packs_on_adopt(lull_heap *heap, lull_adoption_hook *hook);

/* For a collector that frees objects one by one, and never compacts. After lull_packs_retire. */
void lull_pack_free(lull_heap *heap, lull_ref object, size_t bytes);

/* Gives back the rest of the open pack. In a pause. */
void lull_packs_retire(lull_heap *heap);

#endif
