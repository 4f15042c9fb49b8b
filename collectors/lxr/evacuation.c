/* Evacuating sparse old blocks, as many as one pause has time for.
 *
 * They are chosen as a trace begins. The marking notes each slot that refers to them, and so do the
 * increments from then on. Nothing dies by counting in between, so no such slot is reused. */
#include "lxr.h"
#include <lull/kit/forwarding.h>
#include <lull/kit/mark_loop.h>

/* Of the work that a young pause may have: the pause has one of those too. */
enum { WORK_SHARE = 4 };

/* The emptiest come first: those with under a 32nd live, then an 8th, then half. */
enum { SPARSEST_SHARE = 32, SHARE_STEP = 4 };

/* The marker's hook is not told which worker calls it. */
static _Thread_local lull_packet *own_referrers;

static size_t work_budget(const lxr *gc) {
    return lull_work_budget(&gc->young.predictor, gc->heap->settings.pause_target_ns, false) /
           WORK_SHARE;
}

static void give_up(lull_queue *referrers, const lull_packet *packet) {
    (void)packet;
    LULL_SET(((lxr *)referrers->heap->state)->has_too_many_referrers, true);
}

/* Holes serve survivors as well as empty blocks do, so this is for when those run short. */
static bool should_defragment(const lxr *gc) {
    return gc->defragments == LULL_AUTO ? lull_young_room(&gc->young) < gc->lines.recyclable_bytes
                                        : gc->defragments;
}

void lull_lxr_choose_evacuees(lxr *gc) {
    lull_blocks *blocks = &gc->heap->blocks;
    size_t room = should_defragment(gc) ? work_budget(gc) : 0;
    gc->referrers.limit = 2 * room / LULL_SLOT_WORK / LULL_PACKET_ITEMS + 1;
    gc->referrers.spill = give_up;
    for (size_t share = SPARSEST_SHARE; share > 1 && room; share /= SHARE_STEP)
        for (uint32_t block = 0; block < blocks->extent && room; block++) {
            size_t live = gc->lines.blocks[block].live_bytes;
            if (!live || live > blocks->size / share || blocks->table[block].pins ||
                lull_kind_of(blocks, block) != LULL_BLOCK_OLD)
                continue;
            room = lull_minus(room, live + blocks->size / SPARSEST_SHARE);
            lull_lines_unlist(&gc->lines, block);
            lull_set_kind(blocks, block, LULL_BLOCK_OLD | LULL_BLOCK_TRACKED);
            gc->evacuees[gc->evacuee_count++] = block;
        }
    if (gc->evacuee_count) gc->marker.step = lull_lxr_mark_and_note;
}

LULL_INLINE lull_ref note_referrer(const lull_heap *heap, lull_slot *slot) {
    lull_ref value = lull_slot_read(slot);
    if (lull_is_object(value) && lull_kind_at(&heap->blocks, value) & LULL_BLOCK_TRACKED)
        lull_log_append(&own_referrers, &((lxr *)heap->state)->referrers, slot);
    return value;
}

size_t lull_lxr_mark_and_note(void *marker, unsigned worker, bool alone) {
    size_t work = lull_mark_loop(marker, worker, alone, note_referrer);
    lull_log_flush(&own_referrers, &((lxr *)((lull_marker *)marker)->heap->state)->referrers);
    return work;
}

static bool refill(const lull_heap *heap, lull_span *buffer, size_t bytes) {
    *buffer = lull_lxr_refill(&heap->young->evacuator.copiers[0], *buffer, bytes);
    return buffer->cursor;
}

static void copy_object(void *context, lull_ref object) {
    lxr *gc = context;
    lull_ref copy =
        lull_relocate(gc->heap, object, &gc->young.evacuator.copiers[0].old_plab, refill);
    replace_count(gc, copy, replace_count(gc, object, 0));
}

static lull_ref forward(lull_heap *heap, lull_ref reference) {
    (void)heap;
    lull_ref object = lull_object_of(reference);
    return lull_moved_with(reference, object, lull_resolve(object));
}

LULL_INLINE void update_slot(void *heap, lull_slot *slot) {
    if (lull_is_condemned(heap, slot->raw)) slot->raw = forward(heap, slot->raw);
}

static void update_copy(void *heap, lull_ref original) {
    lull_ref copy = lull_resolve(original);
    lull_visit_slots(lull_layout_at(heap, copy), copy, update_slot, heap);
}

static void visit_condemned(lxr *gc, void (*visit)(void *context, lull_ref object), void *context) {
    for (const uint32_t *block = gc->evacuees; block < gc->evacuees + gc->evacuee_count; block++)
        if (lull_kind_of(&gc->heap->blocks, *block) & LULL_BLOCK_CONDEMNED)
            lull_visit_condemned(gc->heap, *block, visit, context);
}

static void update_referrers(lxr *gc) {
    lull_heap *heap = gc->heap;
    visit_condemned(gc, update_copy, heap);
    lull_update_thread_roots(heap, forward);
    for (lull_packet *slots; (slots = lull_queue_pop(&gc->referrers));
         lull_packet_free(heap, slots)) {
        for (size_t i = 0; i < slots->count; i++) __builtin_prefetch((void *)slots->items[i], 1);
        for (size_t i = 0; i < slots->count; i++) update_slot(heap, (lull_slot *)slots->items[i]);
    }
}

static void release(lxr *gc, uint32_t block) {
    lull_heap *heap = gc->heap;
    unsigned kind = lull_kind_of(&heap->blocks, block);
    bool stays = !(kind & LULL_BLOCK_CONDEMNED) || heap->blocks.table[block].has_kept;
    if (!(kind & LULL_BLOCK_TRACKED)) return;
    if (heap->blocks.table[block].has_kept) lull_restore_kept(heap, block);
    lull_clear_marks(heap, block);
    if (stays) {
        lull_block_make_old(&heap->blocks, block, 0);
        lull_lines_recycle(&gc->lines, block);
        return;
    }
    lull_lxr_clear_block(heap, block);
    lull_blocks_free(&heap->blocks, block);
    LULL_ADD(gc->evacuated_blocks, 1);
}

void lull_lxr_evacuate(lxr *gc, lull_pause *pause) {
    lull_blocks *blocks = &gc->heap->blocks;
    const uint32_t *end = gc->evacuees + gc->evacuee_count;
    for (const uint32_t *block = gc->evacuees; block < end && !gc->has_too_many_referrers;
         block++) {
        unsigned kind = lull_kind_of(blocks, *block);
        if (kind & LULL_BLOCK_TRACKED && !blocks->table[*block].pins)
            lull_set_kind(blocks, *block, kind | LULL_BLOCK_CONDEMNED);
    }
    visit_condemned(gc, copy_object, gc);
    lull_lxr_end_copying(gc);
    update_referrers(gc);
    for (const uint32_t *block = gc->evacuees; block < end; block++) release(gc, *block);
    lull_lxr_forget_evacuees(gc);
    pause->event.kind = "evacuate";
    lull_pause_phase(pause, "evacuate");
}

void lull_lxr_forget_evacuees(lxr *gc) {
    lull_queue_clear(&gc->referrers);
    gc->evacuee_count = 0;
    gc->has_too_many_referrers = false;
    gc->marker.step = lull_marker_step;
}
