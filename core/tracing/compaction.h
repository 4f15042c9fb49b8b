/* What the compactor's plan tells its moves. */
#ifndef LULL_CORE_COMPACTION_H
#define LULL_CORE_COMPACTION_H

#include <lull/kit/compactor.h>

#define IN_A_SPACE (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD)

/* An outcome is one of these, or the length of the large run that starts there, plus LARGE. */
enum { NOTHING, SMALL_OBJECTS, PACKED, LARGE };

typedef struct lull_block_plan {
    uint32_t live_bytes;
    uint32_t split;            /* The objects from this offset on go to another block. */
    uint32_t last_destination; /* The highest block that its objects go to. */
    uint32_t outcome;          /* What it will hold. */
    uint32_t starts[2];        /* If that is part of a pack. */
    uint32_t bytes_before_split;
    char *rooms[2];  /* Where those before the split go, and the rest. */
    bool opens_room; /* The rest go to the start of a block. */
    bool vacated;
} lull_block_plan;

/* A run that a mutator is still zeroing stays where it is, like a pinned one. */
LULL_INLINE bool is_fixed(const lull_blocks *blocks, uint32_t index) {
    if (lull_kind_of(blocks, index) & LULL_BLOCK_TAIL) index = blocks->table[index].head;
    return lull_kind_of(blocks, index) & (LULL_BLOCK_FIXED | LULL_BLOCK_RESERVED);
}

LULL_INLINE bool moves(const lull_compactor *self, uint32_t index) {
    return self->plans[index].live_bytes && !is_fixed(&self->heap->blocks, index);
}

LULL_INLINE uintptr_t *destination_of(const lull_compactor *self, const void *object) {
    return &self->destinations[(size_t)((const char *)object - self->heap->blocks.base) /
                               LULL_BITMAP_STRIDE];
}

LULL_INLINE size_t live_in(const lull_heap *heap, const char *stride) {
    return 8 * (size_t)__builtin_popcountll(*lull_bitmap_word(heap->marks, stride));
}

LULL_INLINE char *stride_of(char *address) {
    return address - (uintptr_t)address % LULL_BITMAP_STRIDE;
}

/* In the object's stride. */
LULL_INLINE size_t marked_before(const lull_compactor *self, const void *object) {
    uint64_t below = (UINT64_C(1) << lull_bitmap_bit(object)) - 1;
    return 8 * (size_t)__builtin_popcountll(*lull_bitmap_word(self->heap->marks, object) & below);
}

/* Shares all blocks between the compaction's workers. */
LULL_INLINE void share_blocks(lull_compactor *self, size_t grain, lull_range_task *task) {
    lull_share_range(self->heap, self->marker->workers, self->heap->blocks.extent, grain, task,
                     self);
}

/* What takes some tens of microseconds, where each block's marks are read or cleared. */
enum { BITMAP_GRAIN = 128 };

/* After the marking. Returns whether anything moves. */
__attribute__((visibility("hidden"))) bool
lull_plan_compaction(lull_compactor *self, unsigned dead_wood, bool wastes_nothing);

#endif
