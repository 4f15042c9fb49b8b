/* The cycle collector: a backup trace. The counts that it leaves depend only on what the marked
 * objects hold once marking has finished, so the marker is free to clear slots. */
#include "refcount.h"
#include <string.h>

/* Whatever is waiting is about to be counted afresh. */
static void forget_work(refcount *gc) {
    lull_work_clear(&gc->decrements);
    lull_packet_free_chain(gc->heap, gc->rooted);
    gc->rooted = NULL;
}

/* Frees the unmarked objects, and zeroes the counts of the rest. Returns the bytes freed. */
static size_t sweep_block(refcount *gc, uint32_t block) {
    size_t bytes = 0;
    lull_span span = lull_block_span(&gc->heap->blocks, block);
    for (char *at = span.cursor; at < span.limit; at += sizeof(uint64_t) * LULL_CELL_ALIGNMENT) {
        uint64_t counts;
        memcpy(&counts, count_of(gc, at), sizeof counts);
        for (size_t i = 0; counts && i < sizeof counts; i++) {
            char *object = at + i * LULL_CELL_ALIGNMENT;
            if (*count_of(gc, object) == COUNT_NEW) continue;
            if (lull_bitmap_test(gc->heap->marks, object))
                *count_of(gc, object) = COUNT_ZERO;
            else
                bytes += free_object(gc, object);
        }
    }
    return bytes;
}

static void sweep(refcount *gc) {
    const lull_blocks *blocks = &gc->heap->blocks;
    for (uint32_t block = 0; block < blocks->count; block++)
        if (lull_kind_of(blocks, block) & LULL_BLOCK_OLD)
            LULL_ADD(gc->totals.freed_by_tracing, sweep_block(gc, block));
}

LULL_INLINE void count_slot(void *gc, lull_slot *slot) {
    if (lull_is_object(slot->raw)) add_reference(count_of(gc, slot->raw));
}

LULL_INLINE void count_slots(void *gc, lull_ref object, lull_layout layout, size_t bytes) {
    (void)bytes;
    lull_visit_slots(layout, object, count_slot, gc);
}

static void recount(refcount *gc) {
    lull_heap *heap = gc->heap;
    for (uint32_t block = 0; block < heap->blocks.count; block++) {
        if (!(lull_kind_of(&heap->blocks, block) & LULL_BLOCK_OLD)) continue;
        lull_visit_marked(heap, block, count_slots, gc);
        lull_clear_marks(heap, block);
    }
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), count_slot, gc);
    lull_refcount_flag_roots(gc);
    gc->old_bytes = gc->least_old_bytes = gc->marker.marked_bytes;
}

void lull_refcount_trace(refcount *gc, lull_pause *pause) {
    forget_work(gc);
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_marker_finish(&gc->marker);
    lull_pause_phase(pause, "mark");
    sweep(gc);
    lull_pause_phase(pause, "free");
    recount(gc);
    lull_pause_phase(pause, "recount");
}
