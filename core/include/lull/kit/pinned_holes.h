/* The free memory around pinned objects, for a collector that moves objects beside the mutators and
 * otherwise allocates only in empty blocks. Mutators allocate there first, so that new pins gather
 * where the old ones are. Such objects are born old, and black while the heap allocates marked: no
 * step of a marking is then `alone`. */
#ifndef LULL_KIT_PINNED_HOLES_H
#define LULL_KIT_PINNED_HOLES_H

#include <lull/kit/heap.h>

/* In `start`. Without it, such holes come only from a compaction, and go at the next pause. */
void lull_pinned_holes_keep(lull_heap *heap);

LULL_INLINE bool lull_has_pinned_holes(const lull_heap *heap, uint32_t block) {
    const lull_block *entry = &heap->blocks.table[block];
    return LULL_GET(entry->pins) && !entry->packed &&
           !(lull_kind_of(&heap->blocks, block) & LULL_BLOCK_LARGE);
}

/* Clears the marks of an old block, in which all that is live is marked. If the block has a pin, it
 * lists the holes first. Any thread. */
void lull_pinned_holes_sweep(lull_heap *heap, uint32_t block);

/* In the pause that ends a marking. */
void lull_pinned_holes_forget(lull_heap *heap);

/* The trigger's headroom, given that of the free blocks. It brings the next cycle before the holes
 * are used up, or pins would spread over the whole heap. */
size_t lull_headroom_with_pinned_holes(const lull_heap *heap, size_t headroom);

#endif
