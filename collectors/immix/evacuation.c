/* Opportunistic evacuation: marking that copies what it meets in the candidates. */
#include "immix.h"
#include <lull/kit/forwarding.h>
#include <lull/kit/mark_loop.h>

enum { MOST_HOLES = 63 };

/* The marker's hook is not told which worker calls it. */
static _Thread_local lull_span *own_buffer;

static bool refill(const lull_heap *heap, lull_span *buffer, size_t bytes) {
    (void)bytes;
    lull_blocks *blocks = &((immix *)heap->state)->lines.heap->blocks;
    lull_span block = lull_free_bytes(blocks) ? lull_blocks_take_old(blocks) : (lull_span){0};
    if (block.cursor) *buffer = block;
    return block.cursor;
}

static lull_ref evacuate(lull_heap *heap, lull_ref reference) {
    lull_ref object = lull_object_of(reference);
    return lull_moved_with(reference, object, lull_relocate(heap, object, own_buffer, refill));
}

LULL_INLINE lull_ref heal(const lull_heap *heap, lull_slot *slot) {
    lull_ref value = lull_slot_read(slot);
    if (lull_is_condemned(heap, value))
        LULL_RELEASE(slot->raw, value = evacuate(((immix *)heap->state)->lines.heap, value));
    return value;
}

static size_t mark_and_copy(void *marker, unsigned worker, bool alone) {
    own_buffer = &((immix *)((lull_marker *)marker)->heap->state)->copiers[worker].buffer;
    return lull_mark_loop(marker, worker, alone, heal);
}

/* What was live in a block at the last sweep is the guess for what is now. */
bool lull_immix_begin_evacuation(immix *gc) {
    lull_heap *heap = gc->lines.heap;
    lull_blocks *blocks = &heap->blocks;
    size_t live[MOST_HOLES + 1] = {0}, room = lull_free_bytes(blocks), least = MOST_HOLES;
    for (uint32_t block = 0; block < blocks->extent; block++)
        live[lull_min(gc->lines.blocks[block].holes, MOST_HOLES)] +=
            gc->lines.blocks[block].live_bytes;
    while (least > 1 && live[least] <= room) room -= live[least--];

    uint64_t before = gc->evacuated_blocks;
    for (uint32_t block = 0; block < blocks->extent; block++) {
        lull_block_lines last = gc->lines.blocks[block];
        size_t holes = lull_min(last.holes, MOST_HOLES);
        if (holes < least || (holes == least && last.live_bytes > room) ||
            blocks->table[block].pins)
            continue;
        if (holes == least) room -= last.live_bytes;
        lull_set_kind(blocks, block, LULL_BLOCK_OLD | LULL_BLOCK_CONDEMNED);
        LULL_ADD(gc->evacuated_blocks, 1);
    }
    if (gc->evacuated_blocks == before) return false;
    LULL_ADD(gc->defragmentations, 1);
    own_buffer = &gc->copiers[0].buffer;
    lull_update_thread_roots(heap, evacuate);
    gc->marker.step = mark_and_copy;
    return true;
}

void lull_immix_end_evacuation(immix *gc) {
    lull_heap *heap = gc->lines.heap;
    gc->marker.step = lull_marker_step;
    for (unsigned worker = 0; worker < heap->settings.workers; worker++)
        gc->copiers[worker].buffer = (lull_span){0};
    for (uint32_t block = 0; block < heap->blocks.extent; block++) {
        if (!(lull_kind_of(&heap->blocks, block) & LULL_BLOCK_CONDEMNED)) continue;
        if (heap->blocks.table[block].has_kept) lull_restore_kept(heap, block);
        lull_set_kind(&heap->blocks, block, LULL_BLOCK_OLD);
    }
}
