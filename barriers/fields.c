/* The field-logging barrier's slow path.
 *
 * Of the threads that race to change a slot, the one that sets its bit logs it. That thread read
 * the slot before its release, and every other stores only after an acquire that saw the bit. So
 * what is logged is what the slot held at the last collection. */
#include "logs.h"
#include <lull/access.h>

void lull_log_field(lull_thread *thread, lull_slot *slot, lull_ref value) {
    lull_mutator *m = &thread->mutator;
    lull_heap *heap = thread->heap;
    if (!lull_field_needs_logging(m, slot)) return;
    lull_ref old = lull_slot_read(slot);
    if (!lull_is_object(old) && !lull_is_object(value)) return;
    lull_interleave("log-slot");
    uint64_t bit = UINT64_C(1) << lull_bitmap_bit(slot);
    if (__atomic_fetch_or(lull_bitmap_word(heap->logged_fields, slot), bit, __ATOMIC_ACQ_REL) & bit)
        return;
    remember(thread, slot);
    if (!lull_is_object(old)) return;
    if (m->barriers & LULL_BARRIER_SNAPSHOT) satb_enqueue(thread, old);
    if ((lull_block_kind_at(m, old) & (LULL_BLOCK_OLD | LULL_BLOCK_TRACKED)) == LULL_BLOCK_OLD)
        lull_log_append(&thread->logs[OVERWRITTEN_LOG], &heap->barriers->overwritten, old);
}

static void unlog(void *heap, uintptr_t slot) {
    /* The word's other bits are in the log too. */
    *lull_bitmap_word(((lull_heap *)heap)->logged_fields, (const void *)slot) = 0;
}

void lull_fields_unlog(lull_barriers *barriers) {
    lull_queue_visit(&barriers->remembered, unlog, barriers->heap);
}

static void drop(lull_queue *queue, const lull_packet *packet) { (void)queue, (void)packet; }

bool lull_field_logging_init(lull_barriers *barriers, lull_heap *heap, lull_queue *inbox) {
    if (!lull_barriers_init(barriers, heap, inbox) ||
        !lull_bitmap_init(&heap->logged_fields, heap) ||
        !lull_queue_init(&barriers->overwritten, heap))
        return false;
    lull_table_use_densely(heap, lull_bitmap_word(heap->logged_fields, heap->blocks.base), 64);
    barriers->overwritten.spill = drop;
    return true;
}
