/* An entry is a slot's address under the incarnation of the slot's block. Evacuating that block
 * makes the entry stale at no cost, which matters because the memory may be reused for anything. */
#ifndef LULL_KIT_REMSET_ENTRIES_H
#define LULL_KIT_REMSET_ENTRIES_H

#include <lull/kit/blocks.h>

#define LULL_ENTRY_TAG_SHIFT 48

/* Never 0, which is the tag of a bare address: an entry that cannot be stale. */
LULL_INLINE uintptr_t lull_entry_tag(const lull_blocks *blocks, const lull_slot *slot) {
    return lull_block_at(blocks, slot)->incarnation | 0x8000U;
}

LULL_INLINE lull_slot *lull_entry_slot(uintptr_t entry) {
    return (lull_slot *)(entry & (((uintptr_t)1 << LULL_ENTRY_TAG_SHIFT) - 1));
}

LULL_INLINE bool lull_entry_is_stale(const lull_blocks *blocks, uintptr_t entry) {
    uintptr_t tag = entry >> LULL_ENTRY_TAG_SHIFT;
    return tag && tag != lull_entry_tag(blocks, lull_entry_slot(entry));
}

#endif
